// Implements the functions of dagplan-c/Job.h that load, step and report on a
// job.

#include "Handles.h"

#include "dagplan-c/Gpu.h"
#include "dagplan/Runtime/Core/Host.h"
#include "dagplan/Runtime/Run/RankReport.h"
#include "dagplan/Runtime/Transport/ProcessGroup.h"
#include "dagplan/Verify/LoadPlan.h"

#include <mutex>

using namespace dagplan;
using namespace dagplan::capi;

namespace {

DagplanStatus *setOption(DagplanJobOptions *options, auto set) {
  return guarded([&] { set(*notNull(options, "options")); });
}

void load(DagplanJob &job, std::span<const char *const> folders) {
  runtime::Communicator *peers = job.options.peers.get();
  runtime::CollectiveWork work(peers);
  work.run([&] {
    std::vector<std::filesystem::path> paths;
    for (const char *folder : folders)
      paths.emplace_back(notNull(folder, "folders[k]"));
    // The job's constructor makes collective calls, so each rank first checks
    // that it can read its own files.
    if (peers) {
      format::JobFolders plans(paths);
      if (plans.worldSize() != peers->size())
        fail(folders[0], ": the plan has ", plans.worldSize(),
             " ranks, and the communicator ", peers->size());
      plans.folderOf(peers->rank()).loadRank(peers->rank());
      work.throwIfAnyRankFailed();
      job.number = peers->transports();
    }
    job.job = std::make_unique<runtime::Job>(paths, job.options.job);
  });
  for (runtime::Rank *rank : job.job->ranks())
    job.ranks.push_back({rank});
}

void abandon(DagplanJob &job, const std::string &reason) {
  if (!job.options.peers || job.ranks[0].rank->plan().messages.empty())
    return;
  job.isAbandoned = true;
  job.job->abandon(reason);
}

DagplanStatus *takeStep(DagplanJob *job, void (runtime::Job::*step)()) {
  return guarded([&] {
    runtime::Job &own = *notNull(job, "job")->job;
    try {
      (own.*step)();
    } catch (const runtime::NotFiniteError &) {
      // The step has ended on all ranks, so none of them waits.
      throw;
    } catch (const std::exception &error) {
      abandon(*job, error.what());
      throw;
    }
  });
}

std::string printReport(DagplanJob &job, bool withPeaks) {
  bool profiles = job.options.job.profile;
  if (profiles && withPeaks && !job.peaks)
    job.peaks = job.job->ranks().front()->measurePeaks();
  return jsonObject([&](JsonWriter &json) {
    json.field("steps", job.job->stepsDone());
    json.field("threads", job.job->threads());
    json.key("ranks").array(job.job->ranks(), [&](const runtime::Rank *rank) {
      json.value(runtime::RankReport{
          rank->plan().rank, rank->traffic(), rank->gpus(),
          withPeaks ? job.peaks : std::nullopt,
          profiles ? std::optional(rank->profile()) : std::nullopt});
    });
  });
}

DagplanStatus *giveReport(DagplanJob *job, const char **json, bool withPeaks) {
  return guarded([&] {
    job->report = printReport(*notNull(job, "job"), withPeaks);
    *notNull(json, "json") = job->report.c_str();
  });
}

} // namespace

DagplanStatus *dagplanJobOptionsCreate(DagplanJobOptions **out) {
  return create(out, [] { return std::make_unique<DagplanJobOptions>(); });
}

void dagplanJobOptionsDestroy(DagplanJobOptions *options) { delete options; }

DagplanStatus *dagplanJobOptionsSetThreads(DagplanJobOptions *options,
                                           int threads) {
  return setOption(options, [&](DagplanJobOptions &own) {
    constexpr int maxThreads = 4096;
    if (threads < 0 || threads > maxThreads)
      throw InvalidArgument(concat("the number of threads must be from 0 to ",
                                   maxThreads, ", not ", threads));
    own.job.threads = threads;
  });
}

DagplanStatus *dagplanJobOptionsSetProfile(DagplanJobOptions *options,
                                           bool profile) {
  return setOption(options,
                   [&](DagplanJobOptions &own) { own.job.profile = profile; });
}

DagplanStatus *dagplanJobOptionsSetStallTimeout(DagplanJobOptions *options,
                                                double seconds) {
  return setOption(options, [&](DagplanJobOptions &own) {
    if (std::isnan(seconds) || seconds <= 0)
      throw InvalidArgument("the stall timeout must be positive");
    own.job.stallSeconds = seconds;
  });
}

DagplanStatus *dagplanJobOptionsSetGpus(DagplanJobOptions *options,
                                        const int *gpus, size_t count) {
  return setOption(options, [&](DagplanJobOptions &own) {
    own.job.gpus.assign(count > 0 ? notNull(gpus, "gpus") : gpus, gpus + count);
  });
}

DagplanStatus *
dagplanJobOptionsSetCommunicator(DagplanJobOptions *options,
                                 DagplanCommunicator *communicator) {
  return setOption(options, [&](DagplanJobOptions &own) {
    own.peers = communicator ? communicator->peers : nullptr;
    own.job.communicator = own.peers.get();
  });
}

DagplanStatus *dagplanJobLoad(const char *const *folders, size_t count,
                              const DagplanJobOptions *options,
                              DagplanJob **out) {
  return create(out, [&] {
    if (count == 0)
      throw InvalidArgument("no plan was given");
    auto job = std::make_unique<DagplanJob>();
    if (options)
      job->options = *options;
    load(*job, {notNull(folders, "folders"), count});
    return job;
  });
}

void dagplanJobDestroy(DagplanJob *job) {
  if (!job || !job->isAbandoned)
    return delete job;
  // MPI may go on using the memory of an abandoned job, so the job stays in
  // this list until MPI is done with it. The list is never destroyed, because
  // MPI may have been finalised by then.
  static auto &waiting = *new std::vector<std::unique_ptr<DagplanJob>>;
  static std::mutex mutex;
  std::scoped_lock lock(mutex);
  waiting.emplace_back(job);
  std::erase_if(waiting,
                [](auto &each) { return each->job->tryCancelMessages(); });
}

DagplanStatus *dagplanJobStep(DagplanJob *job) {
  return takeStep(job, &runtime::Job::step);
}

DagplanStatus *dagplanJobSubmit(DagplanJob *job) {
  return takeStep(job, &runtime::Job::submit);
}

size_t dagplanMemoryBytes() { return runtime::mappedMemoryBytes(); }

int64_t dagplanJobStepsDone(const DagplanJob *job) {
  return job ? job->job->stepsDone() : 0;
}

DagplanStatus *dagplanJobAbandon(DagplanJob *job, const char *reason) {
  return guarded(
      [&] { abandon(*notNull(job, "job"), notNull(reason, "reason")); });
}

DagplanStatus *dagplanJobReport(DagplanJob *job, const char **json) {
  return giveReport(job, json, /*withPeaks=*/true);
}

DagplanStatus *dagplanJobReportWithoutPeaks(DagplanJob *job,
                                            const char **json) {
  return giveReport(job, json, /*withPeaks=*/false);
}

size_t dagplanJobRankCount(const DagplanJob *job) {
  return job ? job->ranks.size() : 0;
}

DagplanStatus *dagplanJobGetRank(DagplanJob *job, size_t index,
                                 DagplanRank **out) {
  return guarded([&] {
    *notNull(out, "out") =
        &elementAt(notNull(job, "job")->ranks, index, "rank");
  });
}
