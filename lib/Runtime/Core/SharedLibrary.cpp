#include "SharedLibrary.h"

#include "dagplan/Support/Fail.h"

#include <dlfcn.h>

namespace dagplan::runtime {

SharedLibrary::SharedLibrary(const std::filesystem::path &path, int flags)
    : handle(dlopen(path.c_str(), flags), dlclose) {
  if (!handle)
    fail("cannot load a library: ", dlerror());
}

void *SharedLibrary::findAddress(const std::string &symbol) const {
  void *address = dlsym(handle.get(), symbol.c_str());
  if (!address)
    fail("a library lacks the function '", symbol, "'");
  return address;
}

} // namespace dagplan::runtime
