// Adds up the work and the memory of a rank from its plan.

#include "dagplan/Compiler/Pipeline/StepFigures.h"

#include "llvm/ADT/DenseSet.h"

namespace dagplan {

void StepFigures::measure(const format::RankPlan &rank) {
  for (const format::Buffer &buffer : rank.buffers) {
    int64_t bytes = format::byteSize(buffer);
    if (buffer.space == format::Space::Input)
      inputBytes += bytes;
    if (buffer.space == format::Space::Output)
      outputBytes += bytes;
    if (buffer.space == format::Space::Constant)
      constantBytes = std::max(constantBytes, buffer.offset + bytes);
  }
  llvm::DenseSet<int64_t> kernels;
  for (const format::Action &action : rank.actions)
    if (const auto *group = std::get_if<format::Group>(&action)) {
      ++groups;
      launches += std::ssize(group->launches);
      flops += group->flops;
      trafficBytes += group->trafficBytes;
      for (const format::Launch &launch : group->launches)
        kernels.insert(launch.kernel);
    }
  distinctKernels = kernels.size();
}

} // namespace dagplan
