// Loads native code at run time, and finds its functions by name.

#pragma once

#include "dagplan/Support/Fail.h"

#include <filesystem>
#include <memory>

#include <dlfcn.h>

namespace dagplan {

/// A library that stays loaded while this object lives. Failures throw Error.
class SharedLibrary {
public:
  /// `flags` are those of dlopen.
  SharedLibrary(const std::filesystem::path &path, int flags)
      : handle(dlopen(path.c_str(), flags), dlclose) {
    if (!handle)
      fail("cannot load a library: ", dlerror());
  }

  template <typename Function>
  Function find(const std::string &symbol) const {
    void *address = dlsym(handle.get(), symbol.c_str());
    if (!address)
      fail("a library lacks the function '", symbol, "'");
    return reinterpret_cast<Function>(address);
  }

private:
  std::unique_ptr<void, int (*)(void *)> handle;
};

} // namespace dagplan
