// Links the object files of CPU kernels into one shared library, with lld in
// this process.

#include "LinkKernels.h"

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
#include <fcntl.h>
#include <future>
#include <unistd.h>

LLD_HAS_DRIVER(elf)

namespace dagplan::codegen {
namespace {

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

/// Returns the shared library that lld makes of `inputs`, which may hold
/// options.
std::string linkShared(Architecture architecture,
                       llvm::ArrayRef<std::string> inputs) {
  // If it wrote to a file, lld would take over the process's signal handlers,
  // and crash on a full disk.
  Pipe output;
  std::vector<std::string> command{
      "ld.lld", "-shared",    "--threads=1", "-m", architecture.linkerEmulation,
      "-o",     output.path()};
  llvm::append_range(command, inputs);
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
  return output.finish();
}

} // namespace

std::string mathLibraryStub(Architecture architecture) {
  static std::mutex mutex;
  static std::map<std::string, std::string> stubs;
  std::scoped_lock lock(mutex);
  std::string &stub = stubs[architecture.name];
  if (stub.empty())
    stub = linkShared(architecture,
                      {"-soname", mathLibraryName, archiveOf({}).path()});
  return stub;
}

void linkKernels(llvm::ArrayRef<CompiledKernel> kernels,
                 Architecture architecture,
                 const std::filesystem::path &folder) {
  // A symbol is a hash of its code. Sorting by it drops the kernels that came
  // out alike, and makes the library independent of the kernels' order.
  std::map<std::string, const std::string *> objects;
  for (const CompiledKernel &kernel : kernels)
    if (!kernel.object.empty())
      objects.emplace(kernel.symbol, &kernel.object);
  if (objects.empty())
    return;

  // Kernels call fmod and the functions of complex numbers. The math library
  // also brings in the C library, in case a back end has called memcpy.
  MemoryFile input = archiveOf(objects);
  MemoryFile math("dagplan-math", mathLibraryStub(architecture));
  writeFile(
      folder / kernelLibraryName,
      linkShared(architecture, {"--whole-archive", input.path(), math.path()}));
}

} // namespace dagplan::codegen
