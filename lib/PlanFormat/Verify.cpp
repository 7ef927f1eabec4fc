#include "dagplan/PlanFormat/Verify.h"

#include "VerifyRank.h"
#include "dagplan/Support/Fail.h"

namespace dagplan::format {
namespace {

void verifyFileName(const std::string &name) {
  if (name.find_first_of(std::string_view("/\0", 2)) != std::string::npos)
    fail("the file '", name, "' is not in the plan's folder");
}

} // namespace

void verifyHeader(const Plan &plan) {
  if (plan.target != "cpu" && plan.target != "none")
    fail("unknown target '", plan.target, "'");
  for (const Kernel &kernel : plan.kernels) {
    verifyFileName(kernel.library);
    if (plan.target != "none" &&
        (kernel.library.empty() || kernel.symbol.empty()))
      fail("kernel ", &kernel - plan.kernels.data(),
           " lacks a library or a symbol");
  }
}

void verifyRank(const Plan &plan, const RankPlan &rank) {
  try {
    verifyFileName(rank.constantsFile);
    verifyDeclarations(rank);
    verifyActions(plan, rank);
    verifyMemory(rank);
  } catch (const Error &error) {
    fail("rank ", rank.rank, ": ", error.what());
  }
}

void verifyPlan(const Plan &plan) {
  verifyHeader(plan);
  if (plan.ranks.empty())
    fail("the plan has no ranks");
  for (int64_t k = 0; k < std::ssize(plan.ranks); ++k) {
    if (plan.ranks[k].rank != k)
      fail("rank ", plan.ranks[k].rank, " stands where rank ", k, " belongs");
    verifyRank(plan, plan.ranks[k]);
  }
}

} // namespace dagplan::format
