#include "Backend.h"
#include "dagplan/Support/Fail.h"

#include "lld/Common/Driver.h"
#include "llvm/Support/raw_ostream.h"

#include <dlfcn.h>
#include <link.h>
#include <mutex>

LLD_HAS_DRIVER(elf)

namespace dagplan::codegen {
namespace {

/// Where the dynamic loader finds a library.
std::string systemLibrary(const char *name) {
  void *handle = dlopen(name, RTLD_LAZY);
  link_map *map = nullptr;
  if (!handle ||
      dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void *>(&map)) != 0)
    fail("cannot find ", name, ": ", dlerror());
  return map->l_name;
}

} // namespace

void linkLibrary(const std::vector<std::string> &objects,
                 const std::filesystem::path &library) {
  std::vector<std::string> words{"ld.lld",      "-shared", "--no-undefined",
                                 "--threads=1", "-o",      library};
  words.insert(words.end(), objects.begin(), objects.end());
  words.insert(words.end(), {"--as-needed", systemLibrary("libmvec.so.1"),
                             systemLibrary("libm.so.6")});
  std::vector<const char *> args;
  args.reserve(words.size());
  for (const std::string &word : words)
    args.push_back(word.c_str());

  // lld keeps its state in globals.
  static std::mutex mutex;
  std::scoped_lock lock(mutex);
  std::string messages;
  llvm::raw_string_ostream stream(messages);
  if (lld::lldMain(args, stream, stream, {{lld::Gnu, &lld::elf::link}})
          .retCode != 0)
    fail("cannot link the kernels: ", messages);
}

} // namespace dagplan::codegen
