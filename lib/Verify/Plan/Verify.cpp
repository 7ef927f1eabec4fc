// Runs the checks of a header, a rank and a job in their required order.

#include "dagplan/Verify/Verify.h"

#include "VerifyRank.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Verify/CrossRank.h"

namespace dagplan::format {
namespace {

void verifyFileName(const std::string &name) {
  if (name.find_first_of(std::string_view("/\0", 2)) != std::string::npos)
    fail("the file '", name, "' is not in the plan's folder");
}

} // namespace

void verifyHeader(const Plan &plan) {
  if (plan.target != "cpu" && plan.target != "cuda" && plan.target != "none")
    fail("unknown target '", plan.target, "'");
  for (const Kernel &kernel : plan.kernels) {
    verifyFileName(kernel.library);
    if (kernel.device)
      verifyFileName(kernel.device->cubin);
    if (plan.target != "none" &&
        (kernel.library.empty() || kernel.symbol.empty()))
      fail("kernel ", &kernel - plan.kernels.data(),
           " lacks a library or a symbol");
  }
  verifyCudaHeader(plan);
  verifyCheckpointHeader(plan);
}

void verifyRank(const Plan &plan, const RankPlan &rank) {
  auto where = [&] { return concat("rank ", rank.rank); };
  withErrorContext(where, [&] {
    if (rank.rank < 0 ||
        (plan.apartWorldSize > 0 && rank.rank >= plan.apartWorldSize))
      fail("the job has no such rank");
    verifyFileName(rank.constantsFile);
    verifyDeclarations(rank);
    verifyMessages(rank);
    verifyActions(plan, rank);
    verifyEarlyTiles(rank);
    verifyStaging(rank);
    verifyMemory(rank);
    verifyCudaRank(plan, rank);
    verifyPlacement(plan, rank);
    verifyRankCheckpoint(plan, rank);
  });
}

void verifyPlan(const Plan &plan) {
  verifyHeader(plan);
  if (plan.ranks.empty())
    fail("the plan has no ranks");
  if (plan.apartWorldSize > 0 && plan.ranks.size() > 1)
    fail("a plan made apart has one rank, found ", plan.ranks.size());
  for (const RankPlan &rank : plan.ranks)
    verifyRank(plan, rank);
  if (plan.apartWorldSize == 0)
    verifyTogether(plan.ranks, false);
  verifyJobCheckpoint(plan, plan.ranks);
}

void verifyTogether(std::span<const RankPlan> ranks, bool apart) {
  std::vector<std::string> ends, orders;
  for (const RankPlan &rank : ranks) {
    if (rank.rank != std::ssize(ends))
      fail("rank ", rank.rank, " stands where rank ", ends.size(), " belongs");
    ends.push_back(encodeEnds(rank, apart));
    orders.push_back(encodeOrder(rank));
  }
  compareEnds(ends);
  verifyOrder(orders);
}

} // namespace dagplan::format
