#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

namespace dagplan::runtime {

/// Zeroed memory that is already mapped, in huge pages if it is large and the
/// system grants them.
class Pages {
public:
  Pages() = default;
  /// `purpose` names the memory in the Error thrown if there is not enough.
  Pages(int64_t bytes, std::string_view purpose);
  /// Memory that the system supplies only as it is written, in huge pages if
  /// `pageBytes` is as large as they are.
  static Pages onDemand(int64_t bytes, int64_t pageBytes,
                        std::string_view purpose);

  char *data() const { return start; }
  int64_t size() const { return bytes; }

private:
  struct Unmap {
    size_t length;
    /// What it adds to the memory that is taken to be in use.
    int64_t counted;
    void operator()(char *address) const;
  };

  void map(bool huge, bool reserved, std::string_view purpose);

  std::unique_ptr<char, Unmap> mapping;
  char *start = nullptr;
  int64_t bytes = 0;
};

} // namespace dagplan::runtime
