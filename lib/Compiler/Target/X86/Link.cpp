#include "Backend.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"

#include "lld/Common/Driver.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <future>
#include <link.h>
#include <unistd.h>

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

/// Collects what is written to its path.
class Pipe {
public:
  Pipe() {
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
      fail("cannot link the kernels: ", std::strerror(errno));
    reading = std::async(std::launch::async, [this] {
      llvm::SmallVector<char, 0> bytes;
      if (llvm::Error error =
              llvm::sys::fs::readNativeFileToEOF(ends[0], bytes))
        fail("cannot link the kernels: ", llvm::toString(std::move(error)));
      return std::string(bytes.begin(), bytes.end());
    });
  }
  Pipe(const Pipe &) = delete;
  Pipe &operator=(const Pipe &) = delete;
  ~Pipe() {
    if (reading.valid()) {
      close(ends[1]);
      reading.wait();
    }
    close(ends[0]);
  }

  std::string path() const { return concat("/proc/self/fd/", ends[1]); }
  std::string finish() {
    close(ends[1]);
    return reading.get();
  }

private:
  std::array<int, 2> ends{};
  std::future<std::string> reading;
};

} // namespace

void linkLibrary(const std::vector<std::string> &objects,
                 const std::filesystem::path &library) {
  // With a file, lld would take over signals, and crash on a full disk.
  Pipe output;
  std::vector<std::string> words{"ld.lld",      "-shared", "--no-undefined",
                                 "--threads=1", "-o",      output.path()};
  words.insert(words.end(), objects.begin(), objects.end());
  words.insert(words.end(), {"--as-needed", systemLibrary("libm.so.6")});
  std::vector<const char *> args;
  args.reserve(words.size());
  for (const std::string &word : words)
    args.push_back(word.c_str());

  // lld keeps its state in globals, and resets those of LLVM.
  auto alone = surrenderBackendOptions();
  std::string messages;
  llvm::raw_string_ostream stream(messages);
  if (lld::lldMain(args, stream, stream, {{lld::Gnu, &lld::elf::link}})
          .retCode != 0)
    fail("cannot link the kernels: ", messages);
  writeFile(library, output.finish());
}

} // namespace dagplan::codegen
