// Counts the processors that this process may use.

#include "dagplan/Runtime/Core/Host.h"

#include "dagplan/Support/ResourceLimits.h"

#include <algorithm>
#include <climits>

#include <sched.h>

namespace dagplan::runtime {

std::vector<int> allowedProcessors() {
  std::vector<cpu_set_t> mask(maxProcessors / CPU_SETSIZE);
  size_t bytes = mask.size() * sizeof(cpu_set_t);
  sched_getaffinity(0, bytes, mask.data());
  std::vector<int> processors;
  for (size_t k = 0; k < bytes * CHAR_BIT; ++k)
    if (CPU_ISSET_S(k, bytes, mask.data()))
      processors.push_back(static_cast<int>(k));
  return processors;
}

int availableCores() {
  return std::clamp(static_cast<int>(allowedProcessors().size()), 1,
                    ControlGroups().processors());
}

} // namespace dagplan::runtime
