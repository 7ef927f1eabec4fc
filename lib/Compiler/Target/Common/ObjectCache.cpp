// Stores each cached object as one file with a checksum. A thousand ranks may
// share the folder over a network, so a lookup or a store opens one path.

#include "ObjectCache.h"

#include "dagplan/Support/Hash.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

namespace dagplan::codegen {
namespace {

constexpr uint64_t maxCacheBytes = uint64_t{256} << 20;

/// LLVM's pruneCache removes only the files that have this prefix.
std::string entryName(const std::string &key) { return "llvmcache-" + key; }

/// The checksum covers the key, so that an entry under the wrong name counts as
/// damaged too.
std::string checksum(const std::string &key, llvm::StringRef object) {
  return toHex(hashBytes(object, static_cast<uint64_t>(hashBytes(key))));
}

std::optional<std::filesystem::path> defaultCacheFolder() {
  if (std::optional<std::string> path =
          llvm::sys::Process::GetEnv("DAGPLAN_CACHE"))
    return *path;
  llvm::SmallString<128> caches;
  if (!llvm::sys::path::cache_directory(caches))
    return std::nullopt;
  return std::filesystem::path(caches.c_str()) / "dagplan";
}

} // namespace

ObjectCache::ObjectCache(bool isOn)
    : folder(isOn ? defaultCacheFolder() : std::nullopt) {
  std::error_code error;
  if (folder)
    std::filesystem::create_directories(*folder, error);
  if (error)
    folder.reset();
}

std::optional<std::string> ObjectCache::find(const std::string &key) const {
  if (!folder)
    return std::nullopt;
  // A volatile file is read and not mapped. Touching a mapping would crash the
  // process if another host had removed the file.
  std::string path = *folder / entryName(key);
  auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/true,
                                          /*IsVolatile=*/true);
  if (!file)
    return std::nullopt;
  auto [sum, object] = (*file)->getBuffer().split('\n');
  if (sum == checksum(key, object))
    return object.str();
  // The entry is damaged or still being written. This makes room for a new one.
  std::error_code ignored;
  std::filesystem::remove(path, ignored);
  return std::nullopt;
}

void ObjectCache::add(const std::string &key, const std::string &object) const {
  if (!folder)
    return;
  // Of the processes that have compiled the same kernel, only the first writes.
  std::error_code error;
  llvm::raw_fd_ostream file((*folder / entryName(key)).string(), error,
                            llvm::sys::fs::CD_CreateNew);
  if (error)
    return;
  hasGrown = true;
  file << checksum(key, object) << '\n' << object;
  file.close();
  file.clear_error();
}

Object
ObjectCache::findOrCompile(llvm::Function &kernel, std::string identity,
                           llvm::function_ref<std::string()> compile) const {
  llvm::raw_string_ostream stream(identity);
  llvm::WriteBitcodeToFile(*kernel.getParent(), stream);
  std::string key = toHex(hashBytes(identity));
  std::string symbol = "kernel_" + key;
  if (std::optional<std::string> known = find(key))
    return {symbol, std::move(*known)};
  kernel.setName(symbol);
  Object object{symbol, compile()};
  add(key, object.bytes);
  return object;
}

void ObjectCache::prune() const {
  llvm::CachePruningPolicy policy;
  // A scan of a full cache takes many times as long as a small plan.
  policy.Interval = std::chrono::minutes(1);
  policy.Expiration = std::chrono::seconds(0);
  policy.MaxSizeBytes = maxCacheBytes;
  if (folder && hasGrown)
    llvm::pruneCache(folder->string(), policy);
}

} // namespace dagplan::codegen
