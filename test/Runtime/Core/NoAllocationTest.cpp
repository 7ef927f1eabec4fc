// Counts the calls of operator new, to show that a step makes none.

#include "Network.h"

#include <atomic>
#include <cstdlib>

namespace {
std::atomic<int64_t> allocations = 0;
} // namespace

// These replace the standard ones in the whole test program.
void *operator new(size_t bytes, const std::nothrow_t &) noexcept {
  ++allocations;
  return std::malloc(std::max<size_t>(bytes, 1));
}
void *operator new(size_t bytes) {
  if (void *memory = operator new(bytes, std::nothrow))
    return memory;
  throw std::bad_alloc();
}
void operator delete(void *memory) noexcept { std::free(memory); }
void operator delete(void *memory, size_t) noexcept { std::free(memory); }

namespace dagplan::test {
namespace {

void expectStepsAllocateNothing(runtime::Job &job) {
  int64_t before = allocations;
  EXPECT_GT(before, 0);
  job.step();
  job.step();
  EXPECT_EQ(allocations, before);
}

TEST(NoAllocation, InGroups) {
  WrittenPlan plan(planOf({triplingRank(5000)}));
  runtime::Job job(plan.path(), {.threads = 2, .profile = true});
  job.ranks()[0]->setInput("u", counting({5000, 8}).view());
  expectStepsAllocateNothing(job);
}

TEST(NoAllocation, InTheCheckOfResults) {
  WrittenPlan plan(planOf({triplingRank(5000)}));
  runtime::Job job(plan.path(),
                   {.threads = 2, .check = runtime::CheckMode::Finite});
  job.ranks()[0]->setInput("u", counting({5000, 8}).view());
  expectStepsAllocateNothing(job);
}

TEST(NoAllocation, InTransfers) {
  Network network(2);
  auto array = network.source(0, DType::Int8, {5, 3}, std::nullopt);
  network.move(network.move(array, 1, "there", {{4, 1}}), 0, "back");
  WrittenPlan plan(network.plan());
  runtime::Job job(plan.path(), {.messageDelaySeconds = 1e-6});
  network.setInputs(job.ranks(), 1);
  expectStepsAllocateNothing(job);
}

} // namespace
} // namespace dagplan::test
