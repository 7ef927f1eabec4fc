// Gives bytes in memory a path, for the loader and the linker, which take only
// paths.

#pragma once

#include "dagplan/Support/SharedLibrary.h"

#include <string>
#include <string_view>

namespace dagplan {

/// A file that is on no file system. Failures throw Error.
class MemoryFile {
public:
  /// The name appears only in /proc.
  MemoryFile(const char *name, std::string_view bytes);
  MemoryFile(const MemoryFile &) = delete;
  ~MemoryFile();

  /// The path is valid in this process, for as long as this object lives.
  std::filesystem::path path() const;

private:
  int descriptor;
};

/// Loads a library of kernels from a copy in memory. Its file may then be on a
/// file system that forbids execution, and may be replaced or removed at once,
/// even by another host. With DAGPLAN_LOAD_IN_PLACE set, the file itself is
/// loaded, so that profilers and debuggers find its symbols.
SharedLibrary loadKernelLibrary(const std::filesystem::path &file);

} // namespace dagplan
