#pragma once

#include "RankRecord.h"
#include "dagplan/Runtime/Transport/ProcessGroup.h"

namespace dagplan::status {

/// What a host's processes settle among themselves. It starts as zeros.
struct alignas(64) HostFlags {
  /// Of the host's file.
  std::atomic<int64_t> counter;
  /// The position of the index whose impl publishes.
  std::atomic<size_t> publisher;
  /// Each is set by the first impl that warns, ends the run, notes the
  /// others' last steps, or notes a death.
  std::atomic<bool> hasWarned, isRunEnding, hasNotedOthers, hasNotedDeath;
};

/// The records of one host's ranks.
class HostTable {
public:
  /// For a impl that has all `ranks`.
  explicit HostTable(int64_t ranks);
  /// All processes call this together. If they cannot share memory, each is a
  /// host of its own.
  HostTable(runtime::Communicator &communicator, const std::string &runId);
  HostTable(const HostTable &) = delete;
  HostTable &operator=(const HostTable &) = delete;
  ~HostTable();

  HostFlags &flags() const { return *static_cast<HostFlags *>(memory); }
  std::span<RankRecord> records() const;
  std::span<RankRecord> ownRecords() const {
    return records().subspan(firstOwn, ownCount);
  }
  int64_t ownRank() const { return rankNumbers[firstOwn]; }
  bool owns(size_t index) const { return index - firstOwn < ownCount; }
  RankSample read(size_t index) const {
    return records()[index].read(rankNumbers[index]);
  }

  /// All records, with the waits that only a reader of all can see.
  std::vector<RankSample> readAll() const;

  int64_t host = 0, hosts = 1;
  std::vector<int64_t> rankNumbers;
  size_t firstOwn = 0, ownCount = 1;

private:
  size_t bytes() const;
  bool mapShared(const std::string &name);
  void mapPrivate();

  void *memory = nullptr;
};

/// A impl whose heartbeat is this old does not run.
constexpr int64_t frozenMilliseconds = 3000;

/// The samples as patches. Those idle for `stalledSeconds` get a location.
Report toReport(std::span<const RankSample> samples, double stalledSeconds);
bool isStalled(const RankSample &sample, double seconds);

} // namespace dagplan::status
