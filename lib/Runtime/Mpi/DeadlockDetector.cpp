// Sends and forwards the probes that find a cycle of waiting ranks.

#include "DeadlockDetector.h"

#include "MpiTransport.h"
#include "dagplan/Support/Fail.h"

#include <utility>

namespace dagplan::runtime {

DeadlockDetector::~DeadlockDetector() {
  if (isMpiUsable())
    discardProbes();
  if (inFlight.empty())
    return;
  // MPI may still read these probes, so they are kept until the process ends.
  // Their receivers will never ask for them.
  comm.mayHoldUnreceived = true;
  static std::list<Sent> abandoned;
  static std::mutex ofAbandoned;
  std::scoped_lock lock(ofAbandoned);
  abandoned.splice(abandoned.end(), inFlight);
}

void DeadlockDetector::noteThread() {
  hasSeveralThreads |= thread && *thread != std::this_thread::get_id();
  thread = std::this_thread::get_id();
}

void DeadlockDetector::add(int64_t job, Participant *participant) {
  std::scoped_lock lock(mutex);
  noteThread();
  jobs[job] = participant;
}

void DeadlockDetector::remove(int64_t job) {
  std::scoped_lock lock(mutex);
  jobs.erase(job);
}

/// The send is synchronous, so its completion proves that it was received.
void DeadlockDetector::send(const Probe &probe) {
  Sent &sent = inFlight.emplace_back(probe);
  checkMpi(MPI_Issend(&sent.probe, sizeof probe, MPI_BYTE,
                      static_cast<int>(probe.last.peer), tag, comm.handle,
                      &sent.request));
}

std::optional<int> DeadlockDetector::receive(Probe &probe) {
  int found = 0;
  MPI_Status status{};
  MPI_Iprobe(MPI_ANY_SOURCE, tag, comm.handle, &found, &status);
  if (!found)
    return std::nullopt;
  MPI_Recv(&probe, sizeof probe, MPI_BYTE, status.MPI_SOURCE, tag, comm.handle,
           MPI_STATUS_IGNORE);
  return status.MPI_SOURCE;
}

void DeadlockDetector::discardProbes() {
  for (Probe stale{}; receive(stale);)
    ;
  inFlight.remove_if([](Sent &sent) {
    int done = 0;
    MPI_Test(&sent.request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  });
}

void DeadlockDetector::beginStep() {
  std::scoped_lock lock(mutex);
  noteThread();
  discardProbes();
}

void DeadlockDetector::whileWaiting(const Awaited &awaited) {
  constexpr double patienceSeconds = 1;
  std::scoped_lock lock(mutex);
  if (hasSeveralThreads || jobs.size() < 2)
    return;
  int own = 0, ranks = 0;
  checkMpi(MPI_Comm_rank(comm.handle, &own));
  checkMpi(MPI_Comm_size(comm.handle, &ranks));
  if (std::exchange(current, awaited) != awaited) {
    since = MPI_Wtime();
    isProbed = false;
  }
  if (MPI_Wtime() - since > patienceSeconds && !std::exchange(isProbed, true))
    send({own, 1, false, awaited, awaited});

  Probe probe{};
  while (std::optional<int> from = receive(probe)) {
    auto job = jobs.find(probe.last.job);
    if (job == jobs.end() ||
        job->second->startsOfOtherEnd(*from, probe.last) >= probe.last.starts)
      continue;
    bool crossesJobs = probe.crossesJobs || probe.last.job != awaited.job;
    if (probe.initiator != own && probe.hops < ranks)
      send(
          {probe.initiator, probe.hops + 1, crossesJobs, probe.first, awaited});
    if (probe.initiator != own || probe.first != awaited || !crossesJobs)
      continue;
    for (auto [number, participant] : jobs)
      participant->failEverywhere(
          concat("the ranks called different functions, and would wait for "
                 "each other for ever; rank ",
                 own, " waits for rank ", awaited.peer, " in function ",
                 awaited.job + 1, " of the communicator"));
    return;
  }
}

} // namespace dagplan::runtime
