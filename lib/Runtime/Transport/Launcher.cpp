// Reads what mpiexec, srun and other launchers put in a process's environment.

#include "dagplan/Runtime/Transport/Launcher.h"

#include "dagplan/Support/Fail.h"

#include <array>
#include <cstdint>
#include <cstdlib>

namespace dagplan::runtime {
namespace {

struct Variable {
  const char *name, *mpi = "";
};

/// These variables give the number of processes. Those of an MPI's own launcher
/// come first, since it may run inside a scheduler's step. SLURM_NTASKS is left
/// out because a batch script has it too.
constexpr std::array processCounts{Variable{"OMPI_COMM_WORLD_SIZE", "openmpi"},
                                   Variable{"PMI_SIZE", "mpich"},
                                   Variable{"MV2_COMM_WORLD_SIZE", "mpich"},
                                   Variable{"FLUX_JOB_SIZE"},
                                   Variable{"JSM_NAMESPACE_SIZE"},
                                   Variable{"SLURM_STEP_NUM_TASKS"}};

/// Each of these launchers gives a process its number, but no count.
constexpr std::array processNumbers{"PMIX_RANK",      "PALS_RANKID",
                                    "ALPS_APP_PE",    "PMI_RANK",
                                    "FLUX_TASK_RANK", "PMI_ID"};

constexpr std::array numbersOnHost{
    "OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
    "MV2_COMM_WORLD_LOCAL_RANK",  "PALS_LOCAL_RANKID",
    "FLUX_TASK_LOCAL_ID",         "JSM_NAMESPACE_LOCAL_RANK"};

std::optional<int64_t> numberIn(const char *variable) {
  const char *text = std::getenv(variable);
  if (!text || *text == 0)
    return std::nullopt;
  return std::strtoll(text, nullptr, 10);
}

Launcher foundBy(Variable variable, bool startedSeveral) {
  return {concat(variable.name, "=", std::getenv(variable.name)), variable.mpi,
          startedSeveral};
}

} // namespace

std::optional<Launcher> findLauncher() {
  for (Variable count : processCounts) {
    std::optional<int64_t> processes = numberIn(count.name);
    if (processes > 1)
      return foundBy(count, true);
    // Another launcher may have started many inside a scheduler's one task.
    if (processes && *count.mpi)
      return std::nullopt;
  }
  bool isOneTask = numberIn("SLURM_STEP_NUM_TASKS") == 1 ||
                   numberIn("FLUX_JOB_SIZE") == 1 ||
                   numberIn("JSM_NAMESPACE_SIZE") == 1;
  for (const char *name : processNumbers)
    if (std::optional<int64_t> own = numberIn(name);
        own > 0 || (own && !isOneTask))
      return foundBy({name}, own > 0);
  // SLURM_PROCID=0 proves nothing, because a batch script has it too.
  if (numberIn("SLURM_PROCID") > 0)
    return foundBy({"SLURM_PROCID"}, true);
  // Slurm gives its own steps, such as a batch script's, ids above INT32_MAX.
  std::optional<int64_t> step = numberIn("SLURM_STEP_ID");
  if (step >= 0 && step < INT32_MAX && !isOneTask &&
      numberIn("SLURM_NTASKS") > 1)
    return foundBy({"SLURM_NTASKS"}, true);
  return std::nullopt;
}

std::optional<int64_t> numberOnHost() {
  for (const char *name : numbersOnHost)
    if (std::optional<int64_t> own = numberIn(name);
        own >= 0 && own < INT32_MAX)
      return own;
  // A batch script has SLURM_LOCALID too, and passes it on to all its
  // processes.
  std::optional<int64_t> own = numberIn("SLURM_LOCALID");
  bool isTask = own > 0 || (own == 0 && numberIn("SLURM_STEP_NUM_TASKS") > 1);
  return isTask && own < INT32_MAX ? own : std::nullopt;
}

} // namespace dagplan::runtime
