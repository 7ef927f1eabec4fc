#include "dagplan/Runtime/Job.h"

#include "RankExecutor.h"
#include "dagplan/Runtime/Host.h"

#include <deque>

namespace dagplan::runtime {

struct Job::Parts {
  std::optional<KernelTable> kernels;
  std::optional<Team> team;
  std::deque<RankExecutor> executors;
  std::vector<Rank *> ranks;
  int64_t stepsDone = 0;
};

Job::Job(const std::filesystem::path &path, const JobOptions &options)
    : parts(std::make_unique<Parts>()) {
  format::PlanFolder folder(path);
  std::vector<format::RankPlan> plans;
  int64_t scratchBytes = 0;
  for (int64_t rank = 0; rank < folder.rankCount(); ++rank) {
    plans.push_back(folder.loadRank(rank));
    scratchBytes = std::max(scratchBytes, plans.back().scratchBytes);
  }
  KernelTable &kernels = parts->kernels.emplace(folder);
  Team &team = parts->team.emplace(
      options.threads > 0 ? options.threads : availableCores(), scratchBytes);
  for (format::RankPlan &plan : plans)
    parts->ranks.push_back(&parts->executors.emplace_back(
        std::move(plan), path, kernels, team, options.profile));
}

Job::~Job() = default;

std::span<Rank *const> Job::ranks() const { return parts->ranks; }
int Job::threads() const { return parts->team->pool.size(); }
int64_t Job::stepsDone() const { return parts->stepsDone; }

void Job::step() {
  for (const RankExecutor &executor : parts->executors)
    executor.checkInputs();
  for (RankExecutor &executor : parts->executors)
    executor.step();
  ++parts->stepsDone;
}

} // namespace dagplan::runtime
