// Sets up the vote among a job's processes, and turns a failed step into the
// same error in all of them.

#include "JobCheck.h"

#include "dagplan/Runtime/Transport/ProcessGroup.h"

#include <array>

namespace dagplan::runtime {
namespace {

/// Returns "" if no rank of this process has a bad result.
std::string describeFirstBadElement(const FailedStep &step) {
  for (const FailedRank &rank : step.ranks)
    for (const auto &[output, description, array] : rank.results)
      for (int64_t k = 0; k * itemSize(array.dtype) < std::ssize(array.bytes);
           ++k)
        if (Inexact value = inexactAt(array.dtype, array.bytes.data(), k);
            isForbidden(step.mode, finitenessOf(value)))
          return concat("not finite: ", describeElementOf(array.shape, k),
                        description, " is ",
                        describeInexact(array.dtype, value), ", on rank ",
                        rank.rank, " in step ", step.number);
  return "";
}

} // namespace

std::unique_ptr<Vote> agreeOnCheck(Communicator &communicator,
                                   const format::RankPlan &plan,
                                   CheckMode mode) {
  // The last entry counts the ranks that have messages.
  std::array<uint64_t, 4> counts{};
  counts[size_t(mode)] = 1;
  counts.back() = !plan.messages.empty();
  communicator.sum(counts);
  if (counts[size_t(mode)] != uint64_t(communicator.size()))
    fail("the option 'check' must be the same on all ranks");
  if (mode == CheckMode::None || counts.back() == 0 || communicator.size() == 1)
    return nullptr;
  return std::make_unique<Vote>(communicator);
}

void reportFailedStep(const FailedStep &step, const Diagnoser &diagnoser) {
  std::optional<std::string> message =
      ProcessGroup(step.communicator)
          .shareFailure(describeFirstBadElement(step));
  assert(message && "some rank has failed the check");
  try {
    if (diagnoser)
      message = diagnoser(step);
  } catch (const std::exception &error) {
    *message += concat("\n  Its origin was not found: ", error.what());
  }
  if (message)
    throw NotFiniteError(*message, step.communicator != nullptr);
}

} // namespace dagplan::runtime
