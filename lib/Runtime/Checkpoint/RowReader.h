// Declares how a process reads single rows from the files of any saved rank.

#pragma once

#include "dagplan/Runtime/Checkpoint/StoredCheckpoint.h"

namespace dagplan::checkpoint {

/// The row at `position` of a saved `rank` becomes row `target` of a state.
struct RowSource {
  int64_t rank, position, target;

  auto operator<=>(const RowSource &) const = default;
};

/// Reads from one checkpoint. Each method throws Damage if a byte that it has
/// read is not sound.
class RowReader {
public:
  RowReader(std::filesystem::path checkpoint, Manifest manifest)
      : checkpoint(std::move(checkpoint)), manifest(std::move(manifest)) {}

  /// The index is read once, and lasts as long as the reader.
  const Index &index(int64_t rank);
  /// The rank must have saved that state.
  const SavedState &state(int64_t rank, const std::string &name);

  /// Reads only the blocks that hold the rows, and copies the rows into `to`
  /// unless that is null. The sources must be sorted.
  void readRows(const std::string &name, std::span<const RowSource> sources,
                char *to);

private:
  std::string_view blockHashes(int64_t rank, const std::string &name);
  void readRowsOfRank(const std::string &name,
                      std::span<const RowSource> sources, char *to);

  std::filesystem::path checkpoint;
  Manifest manifest;
  std::map<int64_t, Index> indexes;
  std::map<int64_t, std::string> hashesOfRanks;
};

} // namespace dagplan::checkpoint
