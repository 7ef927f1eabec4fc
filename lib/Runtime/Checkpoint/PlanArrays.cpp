// Passes a checkpointer's reads and writes on to the ranks of a job.

#include "PlanArrays.h"

#include "dagplan/Format/CheckpointLayout.h"
#include "dagplan/Support/Fail.h"

namespace dagplan::checkpoint {
namespace {

class PlanRank final : public RankArrays {
public:
  explicit PlanRank(runtime::Rank *rank) : rank(rank) {}

  LocalRank describe() {
    if (!rank->plan().checkpoint)
      fail("the plan has no checkpoint layout; plan the graph again");
    return {this, rank->plan().rank, format::placeStates(rank->plan())};
  }

  ArrayView input(const std::string &name) const override {
    return rank->input(name);
  }
  bool isStateFresh(const std::string &name) const override {
    return rank->isStateFresh(name);
  }
  void readState(const std::string &name, int64_t offset,
                 std::span<char> bytes) const override {
    rank->readState(name, offset, bytes);
  }
  const char *hostBytes(const std::string &name) override {
    return rank->gpus().empty() ? rank->state(name).bytes.data() : nullptr;
  }
  void writeState(const std::string &name, int64_t offset,
                  std::span<const char> bytes) override {
    rank->writeState(name, offset, bytes);
  }
  void markStateGiven(const std::string &name) override {
    rank->markStateGiven(name);
  }

private:
  runtime::Rank *rank;
};

class PlanArrays final : public JobArrays {
public:
  explicit PlanArrays(runtime::Job &job)
      : job(job), ranks(job.ranks().begin(), job.ranks().end()) {}

  std::string_view owner() const override { return "plan"; }
  std::vector<LocalRank> localRanks() override {
    std::vector<LocalRank> described;
    described.reserve(ranks.size());
    for (PlanRank &rank : ranks)
      described.push_back(rank.describe());
    return described;
  }
  int64_t worldSize() const override { return job.worldSize(); }

  int64_t stepsDone() const override { return job.stepsDone(); }
  void setStepsDone(int64_t steps) override { job.setStepsDone(steps); }

  void abandon(const std::string &reason) override { job.abandon(reason); }
  void onCheckpoint(std::string_view phase, bool awaitsPeers) override {
    for (runtime::Rank *rank : job.ranks())
      if (rank->observer)
        rank->observer->onCheckpoint(phase, awaitsPeers);
  }

private:
  runtime::Job &job;
  std::vector<PlanRank> ranks;
};

} // namespace

std::unique_ptr<JobArrays> arraysOf(runtime::Job &job) {
  return std::make_unique<PlanArrays>(job);
}

} // namespace dagplan::checkpoint
