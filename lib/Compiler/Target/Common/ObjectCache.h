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

/// Compiled objects by key, shared between processes. A cache only saves time:
/// an entry that is damaged, or cannot be read or written, is a miss.
class ObjectCache {
public:
  /// A cache that is off keeps nothing, nor does one that can get no folder.
  explicit ObjectCache(bool isOn);

  bool isOn() const { return folder.has_value(); }
  std::optional<std::string> find(const std::string &key) const;
  void add(const std::string &key, const std::string &object) const;
  /// What `compile` makes of the kernel's module. The key, which also names the
  /// kernel, is a hash of the module and of `identity`: whatever else decides
  /// the code.
  Object findOrCompile(llvm::Function &kernel, std::string identity,
                       llvm::function_ref<std::string()> compile) const;
  /// Removes the entries that were used longest ago, down to the size limit,
  /// if any has been added.
  void prune() const;

private:
  std::optional<std::filesystem::path> folder;
  mutable std::atomic<bool> hasGrown = false;
};

} // namespace dagplan::codegen
