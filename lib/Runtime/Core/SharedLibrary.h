#pragma once

#include <filesystem>
#include <memory>

namespace dagplan::runtime {

/// A loaded library. Each fault is an Error with the loader's words.
class SharedLibrary {
public:
  /// `flags` are those of dlopen.
  SharedLibrary(const std::filesystem::path &path, int flags);

  template <typename Function>
  Function find(const std::string &symbol) const {
    return reinterpret_cast<Function>(findAddress(symbol));
  }

private:
  void *findAddress(const std::string &symbol) const;

  std::unique_ptr<void, int (*)(void *)> handle;
};

} // namespace dagplan::runtime
