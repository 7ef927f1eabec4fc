// Sets up the vote among a job's processes, and turns a failed step into the
// same error in all of them.

#include "JobCheck.h"

#include "dagplan/Runtime/Transport/ProcessGroup.h"
#include "dagplan/Support/Clock.h"

#include <array>
#include <cstdio>
#include <future>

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

/// Runs `search`, and prints a note if that uses up `quietSeconds`. They then
/// become infinite, so that a job prints it only once.
void searchAloud(const std::function<void()> &search, const std::string &fault,
                 double &quietSeconds) {
  if (std::isinf(quietSeconds))
    return search();
  Clock::time_point start = Clock::now();
  std::future<bool> hasPrinted;
  // The promise is destroyed first, which ends the wait if `search` throws.
  std::promise<void> end;
  // The default policy starts a thread if it can. Failing for lack of one would
  // leave the other processes alone in the search.
  hasPrinted = std::async([&, ended = end.get_future()] {
    if (ended.wait_for(std::chrono::duration<double>(quietSeconds)) ==
        std::future_status::ready)
      return false;
    std::fprintf(stderr,
                 "note: %s\n  dagplan is still searching for the origin. That "
                 "is slow if the value depends on whole arrays, or if intended "
                 "infinities move from step to step. The check 'nan' does not "
                 "search for those.\n",
                 fault.c_str());
    return true;
  });
  search();
  end.set_value();
  quietSeconds =
      hasPrinted.get() ? HUGE_VAL : quietSeconds - secondsSince(start);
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

void reportFailedStep(const FailedStep &step, const Diagnoser &diagnoser,
                      double &quietSeconds) {
  ProcessGroup processes(step.communicator);
  std::optional<std::string> message =
      processes.shareFailure(describeFirstBadElement(step));
  assert(message && "some rank has failed the check");
  auto search = [&] { message = diagnoser(step); };
  try {
    if (diagnoser && processes.isRoot())
      searchAloud(search, std::string(*message), quietSeconds);
    else if (diagnoser)
      search();
  } catch (const std::exception &error) {
    *message += concat("\n  Its origin was not found: ", error.what());
  }
  if (message)
    throw NotFiniteError(*message, step.communicator != nullptr);
}

} // namespace dagplan::runtime
