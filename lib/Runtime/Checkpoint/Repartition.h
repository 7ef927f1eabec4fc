// Declares how a job restores a checkpoint that was saved on another partition.

#pragma once

#include "Catalog.h"
#include "Participants.h"
#include "RowReader.h"

namespace dagplan::checkpoint {

/// Returns whether `saved` shows that the rank's rows were elsewhere, or in
/// another order.
bool hasOtherRows(const Index &saved, const LocalRank &local);

/// Finds where each row of this process's states was saved, and reads it from
/// there.
class Repartition {
public:
  Repartition(const ObservedProcesses &processes, const JobArrays &job,
              std::span<const LocalRank> ranks,
              const std::filesystem::path &checkpoint,
              const Manifest &manifest);

  /// Matches the rows and verifies the bytes that `restore` will read. Returns
  /// the damage that it finds, and throws if the states or rows do not fit. The
  /// call is collective.
  std::optional<std::string> prepare();
  /// Only the root has the catalog of the checkpoint.
  const Catalog &catalog() const { return saved; }

  /// Restores a state of `ranks[local]`. One with rows passes through a buffer
  /// of its saved size.
  void restore(size_t local, const format::StateLayout &state);

private:
  std::vector<std::vector<ArrayName>> matchStates();
  std::optional<std::string> matchRows(std::span<const ArrayName> group);
  void verify(size_t local, const format::StateLayout &state);

  const ObservedProcesses &processes;
  const JobArrays &job;
  std::span<const LocalRank> ranks;
  std::filesystem::path checkpoint;
  int64_t step, savedRanks;
  RowReader reader;
  /// The processes share the saved ranks out, and this one describes these.
  std::vector<Index> described;
  Catalog saved;
  /// A state that is the same on all ranks is read from this saved rank.
  std::map<std::string, int64_t> copies;
  /// A state with rows is in a group, which has sorted sources for each local
  /// rank.
  std::map<std::string, size_t> groupOf;
  std::vector<std::vector<std::vector<RowSource>>> sources;
};

} // namespace dagplan::checkpoint
