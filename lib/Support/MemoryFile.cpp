// Makes files with memfd_create, and loads libraries from them.

#include "dagplan/Support/MemoryFile.h"

#include "dagplan/Support/Files.h"

#include <atomic>
#include <cerrno>
#include <cstring>

#include <sys/mman.h>
#include <unistd.h>

namespace dagplan {
namespace {

/// Returns a spelling of the path that no earlier call has returned. Given a
/// path that it has seen, dlopen returns the library that it has open, even if
/// the path now names another file. Given a new one, it compares the files.
std::string uniqueSpelling(const std::filesystem::path &file) {
  // Each library that links this code has its own count, so the spelling
  // encodes the count's address too.
  static std::atomic<uint64_t> loads = 0;
  std::string path = absolute(file).parent_path().string() + "/";
  for (uint64_t bits : {uint64_t{reinterpret_cast<uintptr_t>(&loads)}, loads++})
    for (int k = 0; k < 64; ++k)
      path += (bits >> k) % 2 == 1 ? "./" : "/";
  return path + file.filename().string();
}

} // namespace

MemoryFile::MemoryFile(const char *name, std::string_view bytes)
    : descriptor(memfd_create(name, MFD_CLOEXEC)) {
  if (descriptor < 0)
    fail("cannot make a file in memory: ", std::strerror(errno));
  try {
    writeFile(path(), bytes);
  } catch (...) {
    close(descriptor);
    throw;
  }
}

MemoryFile::~MemoryFile() { close(descriptor); }

std::filesystem::path MemoryFile::path() const {
  return concat("/proc/self/fd/", descriptor);
}

SharedLibrary loadKernelLibrary(const std::filesystem::path &file) {
  constexpr int flags = RTLD_NOW | RTLD_LOCAL;
  if (const char *inPlace = std::getenv("DAGPLAN_LOAD_IN_PLACE");
      inPlace && *inPlace)
    return {uniqueSpelling(file), flags};
  MemoryFile copy("dagplan-kernels", readFile(file));
  std::string spelling = uniqueSpelling(copy.path());
  try {
    return {spelling, flags};
  } catch (const Error &error) {
    // The loader names the copy, whose path means nothing to a user.
    std::string message = error.what();
    if (size_t start = message.find(spelling + ": "); start != message.npos)
      message.erase(start, spelling.size() + 2);
    fail(file.string(), ": ", message);
  }
}

} // namespace dagplan
