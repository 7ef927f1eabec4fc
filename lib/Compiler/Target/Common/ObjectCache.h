// Declares the cache on disk that keeps compiled kernels between runs.

#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>

namespace llvm {
class Function;
} // namespace llvm

namespace dagplan::codegen {

struct Object {
  std::string symbol, bytes;
};

/// Holds compiled objects by key, and is shared between processes. The cache
/// only saves time, so an entry that is damaged, or cannot be read or written,
/// counts as a miss.
class ObjectCache {
public:
  /// A cache that is off keeps nothing, nor does one that can get no folder.
  explicit ObjectCache(bool isOn);

  bool isOn() const { return folder.has_value(); }
  std::optional<std::string> find(const std::string &key) const;
  void add(const std::string &key, const std::string &object) const;
  /// Returns the cached code of the kernel's module, or else that of `compile`.
  /// The key, which also becomes the kernel's symbol, is a hash of the module
  /// and of `identity`. That must cover all else that decides the code.
  Object findOrCompile(llvm::Function &kernel, std::string identity,
                       llvm::function_ref<std::string()> compile) const;
  /// If any entry has been added, removes the least recently used ones until
  /// the cache is within its size limit.
  void prune() const;

private:
  std::optional<std::filesystem::path> folder;
  mutable std::atomic<bool> hasGrown = false;
};

} // namespace dagplan::codegen
