#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace dagplan::codegen {

/// Compiled objects by key, shared between processes. A cache only saves time:
/// an entry that is damaged, or cannot be read or written, is a miss.
class ObjectCache {
public:
  /// Without a folder it keeps nothing.
  explicit ObjectCache(std::optional<std::filesystem::path> folder);

  std::optional<std::string> find(const std::string &key) const;
  void add(const std::string &key, const std::string &object) const;
  /// Removes the entries that were used longest ago, down to the size limit.
  void prune() const;

private:
  std::optional<std::filesystem::path> folder;
};

} // namespace dagplan::codegen
