#include "HostBoard.h"

#include "dagplan/Support/Fail.h"

#include <cmath>
#include <numeric>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace dagplan::status {
namespace {

/// Ranks that share a thread move together, and all wait for the one that has
/// it, whatever they were last seen doing.
void markTurns(std::vector<Reading> &readings) {
  auto isMidStep = [](const Reading &reading) {
    return reading.spot.isComputing() ||
           reading.spot.toPlace().awaitsOnePeer() ||
           reading.spot.activity == Activity::Device;
  };
  int64_t idle = std::ranges::min(readings, {}, &Reading::idleMilliseconds)
                     .idleMilliseconds;
  bool midStep = std::ranges::any_of(readings, isMidStep);
  auto busy = std::ranges::find_if(readings, [](const Reading &reading) {
    return reading.spot.isComputing();
  });
  for (Reading &reading : readings) {
    reading.idleMilliseconds = idle;
    Spot &spot = reading.spot;
    bool awaitsIdlePeer =
        busy != readings.end() && spot.toPlace().awaitsOnePeer() &&
        peerAtOffset(reading.rank, spot.peerOffset, std::ssize(readings)) !=
            busy->rank;
    if (awaitsIdlePeer || (midStep && !isMidStep(reading)))
      spot = {spot.step, 0, Activity::Turn};
  }
}

} // namespace

HostBoard::HostBoard(int64_t ranks) : members(ranks), owned(ranks) {
  std::iota(members.begin(), members.end(), 0);
  mapPrivate();
}

HostBoard::HostBoard(runtime::Communicator &peers, const std::string &runId)
    : members(peers.ranksOnHost()) {
  std::string name = concat("/dagplan-", runId, "-", members.front());
  std::array<uint64_t, 1> failures{!mapShared(name)};
  peers.sum(failures);
  shm_unlink(name.c_str());
  if (failures[0] > 0) {
    if (memory)
      munmap(memory, bytes());
    members = {peers.rank()};
    mapPrivate();
  }
  firstOwn = std::ranges::find(members, peers.rank()) - members.begin();
  // Hosts are numbered in the order of their first ranks.
  std::string isFirst;
  for (const std::string &mark : peers.gather(firstOwn == 0 ? "1" : "0"))
    isFirst += mark;
  isFirst = peers.broadcast(isFirst);
  host = std::count(isFirst.begin(), isFirst.begin() + members.front(), '1');
  hosts = std::ranges::count(isFirst, '1');
}

HostBoard::~HostBoard() { munmap(memory, bytes()); }

size_t HostBoard::bytes() const {
  return sizeof(HostFlags) + members.size() * sizeof(Slot);
}

bool HostBoard::mapShared(const std::string &name) {
  int file = shm_open(name.c_str(), O_RDWR | O_CREAT, 0600);
  if (file < 0)
    return false;
  // Pages that a full file system cannot give would otherwise be a SIGBUS.
  void *mapped =
      posix_fallocate(file, 0, static_cast<off_t>(bytes())) != 0
          ? MAP_FAILED
          : mmap(nullptr, bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  memory = mapped == MAP_FAILED ? nullptr : mapped;
  return memory != nullptr;
}

void HostBoard::mapPrivate() {
  memory = mmap(nullptr, bytes(), PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    throw std::bad_alloc();
}

std::span<Slot> HostBoard::slots() const {
  return {reinterpret_cast<Slot *>(&flags() + 1), members.size()};
}

std::vector<Reading> HostBoard::readAll() const {
  std::vector<Reading> readings;
  for (size_t slot = 0; slot < members.size(); ++slot) {
    Spot &spot = readings.emplace_back(read(slot)).spot;
    // It would seem to wait for a peer that in truth waits for it.
    if (!owns(slot) && spot.toPlace().awaitsOthers() &&
        !isFinal(readings.back().phase) &&
        hostMilliseconds() - slots()[slot].heartbeat > frozenMilliseconds)
      spot = {spot.step, 0, Activity::Frozen};
  }
  if (owned > 1)
    markTurns(readings);
  return readings;
}

bool isStalled(const Reading &reading, double seconds) {
  // A rank may finish long before the rest.
  bool isDone = reading.phase == Phase::Stopping &&
                reading.spot.activity == Activity::Peers;
  return reading.phase != Phase::Absent && !isFinal(reading.phase) && !isDone &&
         static_cast<double>(reading.idleMilliseconds) >= 1e3 * seconds;
}

Report toReport(std::span<const Reading> readings, double stalledSeconds) {
  Report report;
  for (const Reading &reading : readings) {
    bool stalled = isStalled(reading, stalledSeconds);
    auto rank = static_cast<uint64_t>(reading.rank);
    report.add({rank, rank + 1}, reading.toState(),
               stalled || isFailure(reading.phase) ? reading.spot.toPlace()
                                                   : Place());
    if (stalled)
      report.stalledSeconds = std::max(
          report.stalledSeconds,
          std::floor(static_cast<double>(reading.idleMilliseconds) / 1e3));
  }
  return report;
}

} // namespace dagplan::status
