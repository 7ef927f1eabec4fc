// Walks the dynamic loader's list of objects.

#include "dagplan/Support/LoadedLibraries.h"

#include <dlfcn.h>
#include <link.h>

namespace dagplan {

void *LoadedLibrary::find(const char *symbol) const {
  return dlsym(handle, symbol);
}

std::vector<LoadedLibrary> librariesThatDefine(const char *symbol) {
  // The walk holds a lock of the loader, so libraries are opened only after it.
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info *info, size_t, void *list) {
        static_cast<std::vector<std::string> *>(list)->emplace_back(
            info->dlpi_name);
        return 0;
      },
      &paths);
  std::vector<LoadedLibrary> found;
  for (const std::string &path : paths) {
    void *handle =
        dlopen(path.empty() ? nullptr : path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (!handle)
      continue;
    Dl_info info{};
    link_map *owner = nullptr;
    if (void *address = dlsym(handle, symbol);
        address &&
        dladdr1(address, &info, reinterpret_cast<void **>(&owner),
                RTLD_DL_LINKMAP) &&
        path == owner->l_name)
      found.push_back({path, handle});
    else
      dlclose(handle);
  }
  return found;
}

} // namespace dagplan
