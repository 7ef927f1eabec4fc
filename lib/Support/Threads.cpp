// Counts the processors that this process may use, and sees through the binding
// that an OpenMP library gives the thread that loads it.

#include "dagplan/Support/Threads.h"

#include "dagplan/Support/LoadedLibraries.h"
#include "dagplan/Support/ResourceLimits.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <set>

#include <sched.h>
#include <unistd.h>

namespace dagplan {
namespace {

using ProcessorMask = std::vector<cpu_set_t>;
constexpr size_t maskSets = maxProcessors / CPU_SETSIZE;
constexpr size_t maskBytes = maskSets * sizeof(cpu_set_t);

/// With one of these variables set, OpenMP binds the main thread to one place.
/// The places together are what the process was given when it started.
void addOpenMpPlaces(std::set<int> &processors) {
  if (std::ranges::none_of(std::array{"OMP_PROC_BIND", "OMP_PLACES",
                                      "GOMP_CPU_AFFINITY", "KMP_AFFINITY"},
                           [](const char *name) { return std::getenv(name); }))
    return;
  for (const LoadedLibrary &library :
       librariesThatDefine("omp_get_place_proc_ids")) {
    auto places =
        reinterpret_cast<int (*)()>(library.find("omp_get_num_places"));
    auto sizeOf =
        reinterpret_cast<int (*)(int)>(library.find("omp_get_place_num_procs"));
    auto list = reinterpret_cast<void (*)(int, int *)>(
        library.find("omp_get_place_proc_ids"));
    for (int place = 0; place < places(); ++place) {
      std::vector<int> numbers(sizeOf(place));
      list(place, numbers.data());
      processors.insert(numbers.begin(), numbers.end());
    }
  }
}

/// If a launcher has left this process unbound, the others that it has started
/// on this host run on the same processors. This counts them all.
int processesThatShare(int processors) {
  if (processors < sysconf(_SC_NPROCESSORS_ONLN))
    return 1;
  for (const char *name : {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                           "MV2_COMM_WORLD_LOCAL_SIZE", "PALS_LOCAL_SIZE"})
    if (const char *text = std::getenv(name))
      return static_cast<int>(
          std::clamp<int64_t>(std::strtol(text, nullptr, 10), 1, processors));
  return 1;
}

} // namespace

std::vector<int> allowedProcessors() {
  ProcessorMask mask(maskSets);
  sched_getaffinity(0, maskBytes, mask.data());
  std::set<int> processors;
  for (int k = 0; k < maxProcessors; ++k)
    if (CPU_ISSET_S(k, maskBytes, mask.data()))
      processors.insert(k);
  addOpenMpPlaces(processors);
  return {processors.begin(), processors.lower_bound(maxProcessors)};
}

int limitByOpenMp(int cores) {
  // In a list, the first number is that of the outermost level.
  const char *text = std::getenv("OMP_NUM_THREADS");
  int64_t asked = text ? std::strtol(text, nullptr, 10) : 0;
  return asked > 0 && asked < cores ? static_cast<int>(asked) : cores;
}

int availableCores() {
  int processors = std::max(static_cast<int>(allowedProcessors().size()), 1);
  int usable = std::min(processors, ControlGroups().processors());
  return limitByOpenMp(std::max(usable / processesThatShare(processors), 1));
}

std::thread startThreadOn(const std::vector<int> &processors,
                          std::function<void()> body) {
  ProcessorMask mask(maskSets);
  for (int processor : processors)
    CPU_SET_S(processor, maskBytes, mask.data());
  return std::thread([mask = std::move(mask), body = std::move(body)] {
    sched_setaffinity(0, maskBytes, mask.data());
    body();
  });
}

} // namespace dagplan
