#include "dagplan/Runtime/Communicator.h"

#include "SharedLibrary.h"
#include "dagplan/Support/Fail.h"

#include <cstdlib>

#include <dlfcn.h>

namespace fs = std::filesystem;

namespace dagplan::runtime {

std::optional<Launcher> findLauncher() {
  for (auto [variable, mpi] : {std::pair{"OMPI_COMM_WORLD_SIZE", "openmpi"},
                               std::pair{"PMI_SIZE", "mpich"}})
    if (const char *size = std::getenv(variable))
      return Launcher{mpi, std::strtoll(size, nullptr, 10)};
  return std::nullopt;
}

std::unique_ptr<Communicator> startMpi(const std::string &mpi,
                                       double timeoutSeconds) {
  fs::path prefix =
      fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  fs::path path = prefix / "lib" / concat("libdagplan-mpi-", mpi, ".so");
  if (!exists(path))
    fail(path.string(), " is missing: install ", mpi,
         " with its headers, and build dagplan again");
  // MPI loads components of its own, which need its symbols and outlive it.
  SharedLibrary plugin(path, RTLD_NOW | RTLD_GLOBAL | RTLD_NODELETE);
  return std::unique_ptr<Communicator>(
      plugin.find<StartMpiFunction>("dagplanStartMpi")(timeoutSeconds));
}

} // namespace dagplan::runtime
