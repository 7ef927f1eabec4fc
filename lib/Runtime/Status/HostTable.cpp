// Maps a host's shared status memory, numbers the hosts, and turns the records
// into a report.

#include "HostTable.h"

#include "dagplan/Support/Fail.h"

#include <cmath>
#include <numeric>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace dagplan::status {
namespace {

/// The ranks of one process take turns on one thread. So they all make progress
/// while one does, and they wait for the one that has the thread, whatever they
/// were last seen doing.
void markRanksAwaitingThread(std::vector<RankSample> &samples) {
  auto isMidStep = [](const RankSample &sample) {
    return sample.location.isComputing() ||
           sample.location.unpack().awaitsOnePeer() ||
           sample.location.activity == Activity::Device;
  };
  int64_t idle = std::ranges::min(samples, {}, &RankSample::idleMilliseconds)
                     .idleMilliseconds;
  bool midStep = std::ranges::any_of(samples, isMidStep);
  auto busy = std::ranges::find_if(samples, [](const RankSample &sample) {
    return sample.location.isComputing();
  });
  for (RankSample &sample : samples) {
    sample.idleMilliseconds = idle;
    PackedLocation &location = sample.location;
    bool awaitsIdlePeer =
        busy != samples.end() && location.unpack().awaitsOnePeer() &&
        peerAtOffset(sample.rank, location.peerOffset, std::ssize(samples)) !=
            busy->rank;
    if (awaitsIdlePeer || (midStep && !isMidStep(sample)))
      location = {location.step, 0, Activity::Turn};
  }
}

} // namespace

HostTable::HostTable(int64_t ranks) : rankNumbers(ranks), ownCount(ranks) {
  std::iota(rankNumbers.begin(), rankNumbers.end(), 0);
  mapPrivate();
}

HostTable::HostTable(runtime::Communicator &communicator,
                     const std::string &runId)
    : rankNumbers(communicator.ranksOnHost()) {
  std::string name = concat("/dagplan-", runId, "-", rankNumbers.front());
  bool anyFailed = runtime::ProcessGroup(&communicator).any(!mapShared(name));
  shm_unlink(name.c_str());
  if (anyFailed) {
    if (memory)
      munmap(memory, bytes());
    rankNumbers = {communicator.rank()};
    mapPrivate();
  }
  firstOwn =
      std::ranges::find(rankNumbers, communicator.rank()) - rankNumbers.begin();
  assert(firstOwn < rankNumbers.size() && "a rank is on its own host");
  // Hosts are numbered in the order of their first ranks.
  std::string isFirst;
  for (const std::string &mark : communicator.gather(firstOwn == 0 ? "1" : "0"))
    isFirst += mark;
  isFirst = communicator.broadcast(isFirst);
  host =
      std::count(isFirst.begin(), isFirst.begin() + rankNumbers.front(), '1');
  hosts = std::ranges::count(isFirst, '1');
}

HostTable::~HostTable() { munmap(memory, bytes()); }

size_t HostTable::bytes() const {
  return sizeof(HostFlags) + rankNumbers.size() * sizeof(RankRecord);
}

bool HostTable::mapShared(const std::string &name) {
  int file = shm_open(name.c_str(), O_RDWR | O_CREAT, 0600);
  if (file < 0)
    return false;
  // The pages are allocated now, because touching one that a full file system
  // cannot supply raises SIGBUS.
  void *mapped =
      posix_fallocate(file, 0, static_cast<off_t>(bytes())) != 0
          ? MAP_FAILED
          : mmap(nullptr, bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  memory = mapped == MAP_FAILED ? nullptr : mapped;
  return memory != nullptr;
}

void HostTable::mapPrivate() {
  memory = mmap(nullptr, bytes(), PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    throw std::bad_alloc();
}

std::span<RankRecord> HostTable::records() const {
  return {reinterpret_cast<RankRecord *>(&flags() + 1), rankNumbers.size()};
}

std::vector<RankSample> HostTable::readAll() const {
  std::vector<RankSample> samples;
  for (size_t index = 0; index < rankNumbers.size(); ++index) {
    RankSample &sample = samples.emplace_back(read(index));
    int64_t silence = hostMilliseconds() - records()[index].heartbeat;
    // A frozen rank would seem to wait for a peer that is in fact waiting for
    // it, and a frozen program would seem to be stuck in its last line.
    bool isProgram = !sample.doing.view().empty();
    if (owns(index) || isFinal(sample.phase) || silence <= frozenMilliseconds ||
        !(isProgram || sample.location.unpack().awaitsOthers()))
      continue;
    sample.location = {sample.location.step, 0, Activity::Frozen};
    // A start may take any time, so only the time of the freeze counts.
    if (isProgram && sample.phase == Phase::Starting)
      sample.idleMilliseconds = silence;
  }
  if (ownCount > 1)
    markRanksAwaitingThread(samples);
  return samples;
}

bool isStalled(const RankSample &sample, double seconds) {
  // A rank that has done its steps may wait long for the rest, which is no
  // stall.
  bool isDone = sample.phase == Phase::Stopping &&
                sample.location.activity == Activity::Peers;
  return sample.phase != Phase::Absent && !isFinal(sample.phase) && !isDone &&
         static_cast<double>(sample.idleMilliseconds) >= 1e3 * seconds;
}

Report toReport(std::span<const RankSample> samples, double stalledSeconds) {
  Report report;
  for (const RankSample &sample : samples) {
    bool stalled = isStalled(sample, stalledSeconds) ||
                   sample.location.activity == Activity::Frozen;
    auto rank = static_cast<uint64_t>(sample.rank);
    report.add({rank, rank + 1}, sample.toState(),
               stalled || isFailure(sample.phase) ? sample.location.unpack()
                                                  : Location());
    if (stalled)
      report.stalledSeconds = std::max(
          report.stalledSeconds,
          std::floor(static_cast<double>(sample.idleMilliseconds) / 1e3));
  }
  return report;
}

} // namespace dagplan::status
