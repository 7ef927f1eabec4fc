// Finds the MPI library at run time, and loads the plugin that was built for
// its ABI.

#include "dagplan/Runtime/Transport/Communicator.h"

#include "dagplan/Support/Fail.h"
#include "dagplan/Support/LoadedLibraries.h"
#include "dagplan/Support/SharedLibrary.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <optional>

#include <dlfcn.h>
#include <link.h>
#include <sys/utsname.h>
#include <unistd.h>

namespace fs = std::filesystem;
using namespace std::string_literals;

namespace dagplan::runtime {
namespace {

/// MPI is loaded globally and never unloaded, because it loads components of
/// its own that need its symbols.
constexpr int mpiLoadFlags = RTLD_NOW | RTLD_GLOBAL | RTLD_NODELETE;

/// Returns the parent of the bin/ or lib/ folder from which this code was
/// loaded.
fs::path installPrefix() {
  Dl_info info{};
  link_map *own = nullptr;
  dladdr1(&mpiLoadFlags, &info, reinterpret_cast<void **>(&own),
          RTLD_DL_LINKMAP);
  return fs::canonical(*own->l_name ? own->l_name : "/proc/self/exe")
      .parent_path()
      .parent_path();
}

/// Returns the name of the library's ABI, or "" if it is of neither kind. Each
/// of these symbols is one to which that kind's mpi.h refers.
std::string_view abiOf(const LoadedLibrary &library) {
  if (library.find("ompi_mpi_comm_world"))
    return "openmpi";
  return library.find("MPIR_Dup_fn") ? "mpich" : "";
}

/// Tools that wrap MPI define the names that begin with MPI_, but not this one.
constexpr const char *isInitialised = "PMPI_Initialized";

SharedLibrary loadPluginFor(const LoadedLibrary &library) {
  std::string_view mpi = abiOf(library);
  fs::path path =
      installPrefix() / "lib" / concat("libdagplan-mpi-", mpi, ".so");
  if (!exists(path))
    fail(path.string(), " is missing: install ", mpi,
         " with its headers, and build dagplan again");
  if (!library.path.empty())
    SharedLibrary global(library.path, mpiLoadFlags);
  return {path, RTLD_NOW | RTLD_NODELETE};
}

/// Returns the folder in which the MPI is installed whose launcher has started
/// this process, perhaps by way of some scripts.
std::optional<fs::path> prefixOfLauncher() {
  constexpr std::array launchers{"orterun",      "orted", "prterun",
                                 "prte",         "prted", "hydra_pmi_proxy",
                                 "mpiexec.hydra"};
  constexpr int maxAncestors = 8;
  pid_t process = getppid();
  for (int k = 0; k < maxAncestors && process > 1; ++k) {
    fs::path folder = concat("/proc/", process);
    std::error_code unreadable;
    fs::path program = fs::read_symlink(folder / "exe", unreadable);
    if (std::ranges::count(launchers, program.filename().string()))
      return program.parent_path().parent_path();
    std::ifstream status(folder / "status");
    process = 0;
    for (std::string word; status >> word;)
      if (word == "PPid:")
        status >> process;
  }
  return std::nullopt;
}

/// Returns the libraries that may be the launcher's, with the likeliest first.
std::vector<std::string> candidatesFor(std::string_view mpi) {
  if (const char *named = std::getenv("DAGPLAN_MPI_LIBRARY"); named && *named)
    return {named};
  // Debian and Cray have names of their own for MPICH's library.
  std::vector<std::string> names{"libmpi.so.40"}, paths;
  if (mpi == "mpich")
    names = {"libmpich.so.12", "libmpi.so.12"};
  utsname machine{};
  uname(&machine);
  if (std::optional<fs::path> prefix = prefixOfLauncher())
    for (const std::string &folder :
         {"lib"s, "lib64"s, "lib/release"s,
          concat("lib/", machine.machine, "-linux-gnu")})
      for (const std::string &name : names)
        if (fs::path path = *prefix / folder / name; exists(path))
          paths.push_back(path);
  if (const char *cray = std::getenv("CRAY_MPICH_DIR");
      cray && mpi == "mpich") {
    std::error_code missing;
    for (const fs::path &path :
         fs::directory_iterator(fs::path(cray) / "lib", missing))
      if (std::string name = path.filename(); name.starts_with("libmpi_") &&
                                              name.ends_with(".so.12") &&
                                              !name.starts_with("libmpi_gtl"))
        paths.push_back(path);
  }
  paths.insert(paths.end(), names.begin(), names.end());
  return paths;
}

/// Prefers an MPI that is loaded already, as by LD_PRELOAD.
LoadedLibrary loadMpi(std::string_view mpi) {
  for (const LoadedLibrary &library : librariesThatDefine(isInitialised))
    if (abiOf(library) == mpi)
      return library;
  std::string faults;
  for (const std::string &path : candidatesFor(mpi)) {
    LoadedLibrary library{path, dlopen(path.c_str(), RTLD_NOW)};
    if (library.handle && abiOf(library) == mpi)
      return library;
    faults +=
        concat("; ", library.handle ? path + " is another library" : dlerror());
  }
  fail("cannot load ", mpi, faults,
       "; name its library in DAGPLAN_MPI_LIBRARY");
}

} // namespace

std::unique_ptr<Communicator> startMpi(const std::string &mpi,
                                       double timeoutSeconds) {
  return std::unique_ptr<Communicator>(
      loadPluginFor(loadMpi(mpi))
          .find<StartMpiFunction>("dagplanStartMpi")(timeoutSeconds));
}

std::unique_ptr<Communicator> joinMpi(int handle, double timeoutSeconds) {
  // A solver joins again for each of its plans, and MPI starts only once.
  static const SharedLibrary *plugin = [] {
    for (const LoadedLibrary &library : librariesThatDefine(isInitialised)) {
      int initialised = 0;
      reinterpret_cast<int (*)(int *)>(library.find(isInitialised))(
          &initialised);
      if (initialised && !abiOf(library).empty())
        return new SharedLibrary(loadPluginFor(library));
    }
    fail(
        "this process has initialised neither Open MPI nor an MPI with MPICH's "
        "ABI");
  }();
  return std::unique_ptr<Communicator>(
      plugin->find<JoinMpiFunction>("dagplanJoinMpi")(handle, timeoutSeconds));
}

} // namespace dagplan::runtime
