// Finds the MPI library at run time, and loads the plugin that was built for
// its ABI.

#include "dagplan/Runtime/Transport/Communicator.h"

#include "dagplan/Support/Fail.h"
#include "dagplan/Support/SharedLibrary.h"

#include <array>

#include <dlfcn.h>
#include <link.h>

namespace fs = std::filesystem;

namespace dagplan::runtime {
namespace {

struct MpiLibrary {
  const char *mpi, *name;
};

/// Debian renames MPICH's library to libmpich, while the MPIs that derive from
/// MPICH keep the name libmpi.
constexpr std::array libraries{MpiLibrary{"openmpi", "libmpi.so.40"},
                               MpiLibrary{"mpich", "libmpich.so.12"},
                               MpiLibrary{"mpich", "libmpi.so.12"}};

/// MPI is loaded globally and never unloaded, because it loads components of
/// its own that need its symbols.
constexpr int mpiLoadFlags = RTLD_NOW | RTLD_GLOBAL | RTLD_NODELETE;

/// Returns the parent of the bin/ or lib/ folder from which this code was
/// loaded.
fs::path installPrefix() {
  Dl_info info{};
  link_map *own = nullptr;
  dladdr1(&libraries, &info, reinterpret_cast<void **>(&own), RTLD_DL_LINKMAP);
  return fs::canonical(*own->l_name ? own->l_name : "/proc/self/exe")
      .parent_path()
      .parent_path();
}

SharedLibrary loadPlugin(std::string_view mpi) {
  fs::path path =
      installPrefix() / "lib" / concat("libdagplan-mpi-", mpi, ".so");
  if (!exists(path))
    fail(path.string(), " is missing: install ", mpi,
         " with its headers, and build dagplan again");
  return {path, RTLD_NOW | RTLD_NODELETE};
}

bool isInitialised(const MpiLibrary &library) {
  void *handle = dlopen(library.name, RTLD_LAZY | RTLD_NOLOAD);
  if (!handle)
    return false;
  int initialised = 0;
  if (void *ask = dlsym(handle, "MPI_Initialized"))
    reinterpret_cast<int (*)(int *)>(ask)(&initialised);
  dlclose(handle);
  return initialised != 0;
}

} // namespace

std::unique_ptr<Communicator> startMpi(const std::string &mpi,
                                       double timeoutSeconds) {
  std::string faults;
  for (const MpiLibrary &library : libraries) {
    if (library.mpi != mpi)
      continue;
    if (dlopen(library.name, mpiLoadFlags))
      return std::unique_ptr<Communicator>(
          loadPlugin(mpi).find<StartMpiFunction>("dagplanStartMpi")(
              timeoutSeconds));
    faults += concat("; ", dlerror());
  }
  fail("cannot load ", mpi, faults);
}

std::unique_ptr<Communicator> joinMpi(int handle, double timeoutSeconds) {
  for (const MpiLibrary &library : libraries)
    if (isInitialised(library)) {
      SharedLibrary global(library.name, mpiLoadFlags);
      return std::unique_ptr<Communicator>(
          loadPlugin(library.mpi)
              .find<JoinMpiFunction>("dagplanJoinMpi")(handle, timeoutSeconds));
    }
  fail("this process has initialised neither Open MPI nor an MPI with MPICH's "
       "ABI");
}

} // namespace dagplan::runtime
