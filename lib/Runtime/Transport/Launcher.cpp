// Reads what mpiexec, srun and other launchers put in a process's environment.

#include "dagplan/Runtime/Transport/Launcher.h"

#include "dagplan/Support/Fail.h"

#include <array>
#include <cstdint>
#include <cstdlib>

#include <unistd.h>

namespace dagplan::runtime {
namespace {

struct Variable {
  const char *name;
  /// Whether it is set by the launcher to which MPI connects.
  bool isOfMpi = false;
};

/// These variables give the number of processes. Those of an MPI's own launcher
/// come first, since it may run inside a scheduler's step. SLURM_NTASKS is left
/// out because a batch script has it too.
constexpr std::array processCounts{
    Variable{"OMPI_COMM_WORLD_SIZE", true}, Variable{"PMI_SIZE", true},
    Variable{"MV2_COMM_WORLD_SIZE", true},  Variable{"FLUX_JOB_SIZE"},
    Variable{"JSM_NAMESPACE_SIZE"},         Variable{"SLURM_STEP_NUM_TASKS"}};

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

std::optional<Launcher> foundBy(const char *variable, bool startedSeveral) {
  // What the user types into the shell of `srun --pty` runs once, whatever the
  // step's number of tasks.
  if (std::string_view(variable).starts_with("SLURM") &&
      std::getenv("SLURM_PTY_PORT") && numberIn("SLURM_PROCID") == 0 &&
      numberIn("SLURM_TASK_PID") != getpid())
    return std::nullopt;
  return Launcher{concat(variable, "=", std::getenv(variable)), startedSeveral};
}

} // namespace

std::optional<Launcher> findLauncher() {
  for (Variable count : processCounts) {
    std::optional<int64_t> processes = numberIn(count.name);
    if (processes > 1)
      return foundBy(count.name, true);
    // Another launcher may have started many inside a scheduler's one task.
    if (processes && count.isOfMpi)
      return std::nullopt;
  }
  bool isOneTask = numberIn("SLURM_STEP_NUM_TASKS") == 1 ||
                   numberIn("FLUX_JOB_SIZE") == 1 ||
                   numberIn("JSM_NAMESPACE_SIZE") == 1;
  for (const char *name : processNumbers)
    if (std::optional<int64_t> own = numberIn(name);
        own > 0 || (own && !isOneTask))
      return foundBy(name, own > 0);
  // SLURM_PROCID=0 proves nothing, because a batch script has it too.
  if (numberIn("SLURM_PROCID") > 0)
    return foundBy("SLURM_PROCID", true);
  // Slurm gives its own steps, such as a batch script's, ids above INT32_MAX.
  std::optional<int64_t> step = numberIn("SLURM_STEP_ID");
  if (step >= 0 && step < INT32_MAX && !isOneTask &&
      numberIn("SLURM_NTASKS") > 1)
    return foundBy("SLURM_NTASKS", true);
  return std::nullopt;
}

std::vector<std::string> mpisOfLauncher() {
  if (numberIn("OMPI_COMM_WORLD_SIZE"))
    return {"openmpi"};
  if (numberIn("MPI_LOCALRANKID") || numberIn("MV2_COMM_WORLD_SIZE"))
    return {"mpich"};
  // Either MPI can be built for either protocol, but PMIx is Open MPI's usual
  // one and PMI is MPICH's.
  if (numberIn("PMIX_RANK"))
    return {"openmpi", "mpich"};
  return {"mpich", "openmpi"};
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
