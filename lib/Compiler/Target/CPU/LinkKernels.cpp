// Links the object files of CPU kernels into one shared library, with lld in
// this process.

#include "Compiler/Target/LLVM/Backend.h"
#include "CpuTarget.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/MemoryFile.h"

#include "lld/Common/Driver.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Object/ArchiveWriter.h"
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

/// Returns the path at which the dynamic loader finds a library.
std::string systemLibrary(const char *name) {
  void *handle = dlopen(name, RTLD_LAZY);
  link_map *map = nullptr;
  if (!handle ||
      dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void *>(&map)) != 0)
    fail("cannot find ", name, ": ", dlerror());
  return map->l_name;
}

/// A pipe that has a path, and a thread that collects what is written to it.
class Pipe {
public:
  Pipe() {
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
      fail("cannot link the kernels: ", std::strerror(errno));
    try {
      reading = std::async(std::launch::async, [this] { return readAll(); });
    } catch (const std::system_error &error) {
      close(ends[0]);
      close(ends[1]);
      fail("cannot start a thread to link the kernels: ", error.what());
    }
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
  std::string readAll() const {
    llvm::SmallVector<char, 0> bytes;
    if (llvm::Error error = llvm::sys::fs::readNativeFileToEOF(ends[0], bytes))
      fail("cannot link the kernels: ", llvm::toString(std::move(error)));
    return {bytes.begin(), bytes.end()};
  }

  std::array<int, 2> ends{};
  std::future<std::string> reading;
};

/// One archive in memory spares the file system a file for each kernel.
MemoryFile
archiveOf(const std::map<std::string, const std::string *> &objects) {
  std::vector<llvm::NewArchiveMember> members;
  members.reserve(objects.size());
  for (const auto &[symbol, bytes] : objects)
    members.emplace_back(llvm::MemoryBufferRef(*bytes, symbol));
  auto archive = llvm::writeArchiveToBuffer(
      members, llvm::SymtabWritingMode::NoSymtab, llvm::object::Archive::K_GNU,
      /*Deterministic=*/true, /*Thin=*/false);
  if (!archive)
    fail("cannot link the kernels: ", llvm::toString(archive.takeError()));
  return {"dagplan-objects", (*archive)->getBuffer()};
}

} // namespace

void linkKernels(llvm::ArrayRef<CompiledKernel> kernels,
                 const std::filesystem::path &folder) {
  // A symbol is a hash of its code. Sorting by it drops the kernels that came
  // out alike, and makes the library independent of the kernels' order.
  std::map<std::string, const std::string *> objects;
  for (const CompiledKernel &kernel : kernels)
    if (!kernel.object.empty())
      objects.emplace(kernel.symbol, &kernel.object);
  if (objects.empty())
    return;

  // If it wrote to a file, lld would take over the process's signal handlers,
  // and crash on a full disk.
  Pipe output;
  MemoryFile input = archiveOf(objects);
  std::vector<std::string> command{"ld.lld",
                                   "-shared",
                                   "--no-undefined",
                                   "--threads=1",
                                   "-o",
                                   output.path(),
                                   "--whole-archive",
                                   input.path(),
                                   "--as-needed",
                                   systemLibrary("libm.so.6")};
  auto args = llvm::map_to_vector(
      command, [](const std::string &arg) { return arg.c_str(); });

  // lld keeps its state in globals and resets LLVM's options, so it must run
  // alone.
  auto alone = lockOutBackends();
  std::string messages;
  llvm::raw_string_ostream stream(messages);
  if (lld::lldMain(args, stream, stream, {{lld::Gnu, &lld::elf::link}})
          .retCode != 0)
    fail("cannot link the kernels: ", messages);
  writeFile(folder / kernelLibraryName, output.finish());
}

} // namespace dagplan::codegen
