// Finds libraries that the process has loaded by their symbols, whatever their
// files are called.

#pragma once

#include <string>
#include <vector>

namespace dagplan {

struct LoadedLibrary {
  /// The path is empty for the program itself.
  std::string path;
  /// This is a handle of dlopen that is never closed.
  void *handle;

  /// Returns null if neither the library nor one that it needs has the symbol.
  void *find(const char *symbol) const;
};

/// Returns the libraries that define `symbol` themselves, in order of loading.
/// That includes those that were loaded privately, as Python's modules are.
std::vector<LoadedLibrary> librariesThatDefine(const char *symbol);

} // namespace dagplan
