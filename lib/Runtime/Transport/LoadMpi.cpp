// Finds the MPI library at run time, and loads the plugin that was built for
// its ABI.

#include "dagplan/Runtime/Transport/Communicator.h"

#include "dagplan/Runtime/Transport/Launcher.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/LoadedLibraries.h"
#include "dagplan/Support/SharedLibrary.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <optional>
#include <sstream>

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

/// A scheduler's launcher comes with no MPI. The user has then chosen one by a
/// module or an environment, which puts its mpiexec first on the path.
std::optional<fs::path> prefixOfMpiexec() {
  const char *path = std::getenv("PATH");
  std::istringstream folders(path ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::error_code missing;
    fs::path program = fs::canonical(fs::path(folder) / "mpiexec", missing);
    if (!missing)
      return program.parent_path().parent_path();
  }
  return std::nullopt;
}

using Names = std::vector<std::string>;

void addInstalled(const std::optional<fs::path> &prefix, const Names &names,
                  Names &paths) {
  if (!prefix)
    return;
  utsname machine{};
  uname(&machine);
  std::error_code unreadable;
  for (const std::string &name : names)
    for (const std::string &folder :
         {"lib"s, "lib64"s, "lib/release"s,
          concat("lib/", machine.machine, "-linux-gnu")})
      if (fs::path path = *prefix / folder / name; exists(path, unreadable))
        paths.push_back(path);
}

void addCrays(Names &paths) {
  const char *cray = std::getenv("CRAY_MPICH_DIR");
  if (!cray)
    return;
  std::error_code missing;
  for (const fs::path &path :
       fs::directory_iterator(fs::path(cray) / "lib", missing))
    if (std::string name = path.filename(); name.starts_with("libmpi_") &&
                                            name.ends_with(".so.12") &&
                                            !name.starts_with("libmpi_gtl"))
      paths.push_back(path);
}

/// Returns the libraries that may be the launcher's, with the likeliest first.
Names candidatesFor(const Names &mpis) {
  if (const char *named = std::getenv("DAGPLAN_MPI_LIBRARY"); named && *named)
    return {named};
  Names names, paths;
  // Debian and Cray have names of their own for MPICH's library.
  for (const std::string &mpi : mpis)
    if (mpi == "mpich")
      names.insert(names.end(), {"libmpich.so.12", "libmpi.so.12"});
    else
      names.emplace_back("libmpi.so.40");
  std::optional<fs::path> ofLauncher = prefixOfLauncher();
  addInstalled(ofLauncher, names, paths);
  if (std::ranges::count(mpis, "mpich") > 0)
    addCrays(paths);
  if (!ofLauncher)
    addInstalled(prefixOfMpiexec(), names, paths);
  paths.insert(paths.end(), names.begin(), names.end());
  return paths;
}

/// Prefers an MPI that is loaded already, as by LD_PRELOAD.
LoadedLibrary loadMpi(const Names &mpis) {
  auto fits = [&](const LoadedLibrary &library) {
    return library.handle && std::ranges::count(mpis, abiOf(library)) > 0;
  };
  for (const LoadedLibrary &library : librariesThatDefine(isInitialised))
    if (fits(library))
      return library;
  std::string faults;
  for (const std::string &path : candidatesFor(mpis)) {
    LoadedLibrary library{path, dlopen(path.c_str(), RTLD_NOW)};
    if (fits(library))
      return library;
    faults +=
        concat("; ", library.handle ? path + " is another library" : dlerror());
  }
  fail("cannot load ", mpis.size() == 1 ? mpis.front() : "an MPI", faults,
       "; name its library in DAGPLAN_MPI_LIBRARY");
}

/// An MPI that cannot reach the launcher makes each process a job of its own.
/// All would then do the same work, and write the same files.
void requirePeers(const std::optional<Launcher> &launcher,
                  const SharedLibrary &plugin, const LoadedLibrary &library,
                  std::string_view otherRemedies) {
  if (launcher && launcher->startedSeveral &&
      plugin.find<int (*)()>("dagplanWorldSize")() == 1)
    fail("a launcher started this process as one of several (",
         launcher->evidence, "), but ", abiOf(library), " (",
         library.path.empty() ? "part of the program" : library.path,
         ") finds no others; start it with that MPI's own mpiexec, or with "
         "srun --mpi=",
         abiOf(library) == "mpich" ? "pmi2" : "pmix", otherRemedies);
}

} // namespace

std::unique_ptr<Communicator> startMpi(const std::string &mpi,
                                       double timeoutSeconds) {
  LoadedLibrary library =
      loadMpi(mpi == "auto" ? mpisOfLauncher() : Names{mpi});
  SharedLibrary plugin = loadPluginFor(library);
  // Open MPI overwrites the launcher's variables when it starts alone.
  std::optional<Launcher> launcher = findLauncher();
  std::unique_ptr<Communicator> communicator(
      plugin.find<StartMpiFunction>("dagplanStartMpi")(timeoutSeconds));
  requirePeers(launcher, plugin, library,
               ", or name another MPI with --mpi or DAGPLAN_MPI_LIBRARY; --mpi "
               "none runs the whole job in each process");
  return communicator;
}

std::unique_ptr<Communicator> joinMpi(int handle, double timeoutSeconds) {
  // A solver joins again for each of its plans, and MPI starts only once.
  using Loaded = std::pair<SharedLibrary, LoadedLibrary>;
  static const Loaded *loaded = [] {
    for (const LoadedLibrary &library : librariesThatDefine(isInitialised)) {
      int initialised = 0;
      reinterpret_cast<int (*)(int *)>(library.find(isInitialised))(
          &initialised);
      if (initialised && !abiOf(library).empty())
        return new Loaded(loadPluginFor(library), library);
    }
    fail(
        "this process has initialised neither Open MPI nor an MPI with MPICH's "
        "ABI");
  }();
  const auto &[plugin, library] = *loaded;
  std::unique_ptr<Communicator> communicator(
      plugin.find<JoinMpiFunction>("dagplanJoinMpi")(handle, timeoutSeconds));
  if (!plugin.find<bool (*)(int)>("dagplanIsMpiSelf")(handle))
    requirePeers(findLauncher(), plugin, library,
                 "; to run each process by itself, give it MPI_COMM_SELF");
  return communicator;
}

} // namespace dagplan::runtime
