// Declares the shared memory in which the processes of one host keep the status
// of their ranks.

#pragma once

#include "RankRecord.h"
#include "dagplan/Runtime/Transport/ProcessGroup.h"

namespace dagplan::status {

/// The processes of a host coordinate through these, which all start as zero.
struct alignas(64) HostFlags {
  /// This counts the versions of the host's file.
  std::atomic<int64_t> counter;
  /// The process that owns the record with this index publishes the host's
  /// file.
  std::atomic<size_t> publisher;
  /// Each flag is set by the first process that does the job, so that only one
  /// of them warns, ends the run, notes the other ranks' steps, or notes a
  /// death.
  std::atomic<bool> hasWarned, isRunEnding, hasNotedOthers, hasNotedDeath;
};

/// Holds a record for each rank of one host.
class HostTable {
public:
  /// Makes a private table for a process that runs all `ranks`.
  explicit HostTable(int64_t ranks);
  /// This constructor is collective. If the processes cannot share memory, each
  /// counts as a host of its own.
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

  /// Reads all records, and corrects the locations of ranks whose process is
  /// frozen or is busy with another rank.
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

/// A process whose heartbeat is this old is stopped or dead.
constexpr int64_t frozenMilliseconds = 3000;

/// Only ranks that have failed, are frozen, or have been idle for
/// `stalledSeconds`, get a location in the report.
Report toReport(std::span<const RankSample> samples, double stalledSeconds);
bool isStalled(const RankSample &sample, double seconds);

} // namespace dagplan::status
