// Declares the global numbers of rows, their files, and the two ways in which
// rows are hashed.

#pragma once

#include "dagplan/Runtime/Checkpoint/JobArrays.h"
#include "dagplan/Runtime/Checkpoint/StoredCheckpoint.h"
#include "dagplan/Support/Hash.h"

namespace dagplan::checkpoint {

/// These take a state or an input. The name is "" for one without global rows.
std::string rowsName(const auto &array) {
  return array.distribution ? array.distribution->rows : "";
}
bool hasRows(const auto &array) { return !rowsName(array).empty(); }
bool isSameOnAllRanks(const auto &array) {
  return array.distribution && array.distribution->sameOnAllRanks;
}

/// Reads the numbers that the rank's states and guarded inputs refer to.
RowNumbers readRowNumbers(const LocalRank &local);

/// Returns the .npy file of some numbers.
std::string encodeRows(std::span<const int64_t> numbers);
/// Reads that file of a checkpoint, or throws Damage.
std::vector<int64_t> loadRows(const std::filesystem::path &checkpoint,
                              const Index &index, const std::string &name);

/// Returns the row sum of `bytes`, which has a row for each number. It adds up
/// the hash of each row with its number, so no order or partition changes the
/// total. A row of zeros adds nothing, so an unwritten state need not be read.
Hash sumRows(std::span<const char> bytes, std::span<const int64_t> numbers);

constexpr int64_t blockHashBytes = sizeof(Hash);

/// Cuts the saved bytes of a state with global rows into blocks of whole rows.
/// Each block has a hash, so that a rank can verify the rows that it reads
/// without reading the others.
struct RowBlocks {
  RowBlocks(const format::StateLayout &state, int64_t step);

  int64_t rowBytes = 0, rowsPerBlock = 1, count = 0;

  /// Only the last block may be shorter than this.
  int64_t blockBytes() const { return rowBytes * rowsPerBlock; }
};

/// Appends the hash of each block of some bytes to a text.
class BlockHasher {
public:
  BlockHasher(int64_t blockBytes, std::string &hashes)
      : blockBytes(blockBytes), hashes(hashes) {}

  void add(std::span<const char> bytes);
  /// Ends a block that has begun.
  void flush();

private:
  int64_t blockBytes, added = 0;
  std::string &hashes;
  Hasher hasher;
};

/// Returns what `BlockHasher` appends for one block.
std::string hashBlock(std::span<const char> block);

} // namespace dagplan::checkpoint
