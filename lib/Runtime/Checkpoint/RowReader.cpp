// Reads the blocks that hold some rows of a saved state, and checks their
// hashes.

#include "RowReader.h"

#include "GlobalRows.h"
#include "Metadata.h"
#include "OpenFile.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"

#include <algorithm>
#include <cassert>

namespace dagplan::checkpoint {

const Index &RowReader::index(int64_t rank) {
  if (!indexes.contains(rank))
    indexes.emplace(rank, readIndex(checkpoint, manifest, rank));
  return indexes.at(rank);
}

const SavedState &RowReader::state(int64_t rank, const std::string &name) {
  const std::vector<SavedState> &states = index(rank).states;
  auto found = std::ranges::find_if(
      states, [&](const SavedState &each) { return each.state.name == name; });
  assert(found != states.end() && "the catalog lists the state for this rank");
  return *found;
}

std::string_view RowReader::blockHashes(int64_t rank, const std::string &name) {
  if (!hashesOfRanks.contains(rank))
    hashesOfRanks.emplace(
        rank, readSoundFile(blocksFile(checkpoint, rank), index(rank).blocks));
  std::string_view hashes = hashesOfRanks.at(rank);
  for (const auto &[earlier, file] : index(rank).states) {
    if (earlier.name == name)
      break;
    if (hasRows(earlier))
      hashes.remove_prefix(RowBlocks(earlier, manifest.step).count *
                           blockHashBytes);
  }
  return hashes;
}

void RowReader::readRowsOfRank(const std::string &name,
                               std::span<const RowSource> sources, char *to) {
  // Neighbouring blocks are read together, since a network's file system is
  // slow to answer each read.
  constexpr int64_t mostBytesAtOnce = 1 << 20;
  int64_t rank = sources.front().rank;
  const auto &[saved, record] = state(rank, name);
  RowBlocks blocks(saved, manifest.step);
  if (blocks.count == 0)
    return;
  std::string_view hashes = blockHashes(rank, name);
  std::filesystem::path path = stateFile(checkpoint, rank, saved);
  requireRegularFile(path);
  OpenFile file = OpenFile::open(path);
  int64_t blockBytes = blocks.blockBytes();
  int64_t bytes = saved.shape[0] * blocks.rowBytes;
  auto blockOf = [&](size_t k) {
    return sources[k].position / blocks.rowsPerBlock;
  };
  std::vector<char> buffer;
  while (!sources.empty()) {
    int64_t first = blockOf(0), last = first;
    size_t count = 1;
    for (; count < sources.size() && blockOf(count) <= last + 1 &&
           (blockOf(count) - first) * blockBytes < mostBytesAtOnce;
         ++count)
      last = blockOf(count);
    int64_t start = first * blockBytes;
    buffer.resize(std::min((last + 1) * blockBytes, bytes) - start);
    file.seek(record.bytes - bytes + start);
    file.read(buffer);
    for (int64_t block = first; block <= last; ++block) {
      auto rest = std::span(buffer).subspan((block - first) * blockBytes);
      if (hashBlock(rest.first(std::min(blockBytes, std::ssize(rest)))) !=
          hashes.substr(block * blockHashBytes, blockHashBytes))
        fail(path.string(), ": its block ", block, " has the wrong hash");
    }
    if (to)
      for (const RowSource &row : sources.first(count))
        std::copy_n(&buffer[row.position * blocks.rowBytes - start],
                    blocks.rowBytes, to + row.target * blocks.rowBytes);
    sources = sources.subspan(count);
  }
}

void RowReader::readRows(const std::string &name,
                         std::span<const RowSource> sources, char *to) {
  while (!sources.empty()) {
    size_t count = std::ranges::upper_bound(sources, sources.front().rank, {},
                                            &RowSource::rank) -
                   sources.begin();
    reportAsDamage([&] { readRowsOfRank(name, sources.first(count), to); });
    sources = sources.subspan(count);
  }
}

} // namespace dagplan::checkpoint
