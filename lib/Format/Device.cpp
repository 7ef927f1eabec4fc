#include "dagplan/Format/Device.h"

#include <functional>
#include <numeric>

namespace dagplan::format {

int64_t deviceCount(const CudaTarget &target) {
  return std::reduce(target.grid.begin(), target.grid.end(), int64_t{1},
                     std::multiplies());
}

int capabilityOf(const CudaTarget &target) {
  return std::stoi(target.arch.substr(target.arch.find('_') + 1));
}

} // namespace dagplan::format
