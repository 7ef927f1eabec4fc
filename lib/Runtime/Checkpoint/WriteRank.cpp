// Writes a rank's .npy files and its index, and hashes them on the way.

#include "WriteRank.h"

#include "GlobalRows.h"
#include "Metadata.h"
#include "OpenFile.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/Hash.h"
#include "dagplan/Support/Npy.h"

#include <array>

namespace dagplan::checkpoint {
namespace {

int64_t packedBytes(std::span<const format::StateLayout> states, int64_t step) {
  // A loaded rank's states are all in memory, so their sum cannot overflow.
  int64_t bytes = 0;
  for (const format::StateLayout &state : states)
    bytes += format::savedPart(state, step).bytes();
  return bytes;
}

void syncAndClose(std::vector<OpenFile> &files) {
  for (OpenFile &file : files) {
    file.sync();
    file.close();
  }
  files.clear();
}

/// Writes a state from `whole`, which has its saved bytes, or else from `rank`.
/// The hashes of its blocks, if it has rows, are appended to `blockHashes`.
FileRecord writeStateFile(OpenFile &file, const RankArrays &rank,
                          const format::StateLayout &state, int64_t step,
                          const char *whole, std::string &blockHashes) {
  format::SavedPart part = format::savedPart(state, step);
  std::string header = npy::encodeHeader(state.dtype, part.shape);
  Hasher hasher;
  hasher.add(header);
  file.write(header);
  std::optional<BlockHasher> blocks;
  if (hasRows(state))
    blocks.emplace(RowBlocks(state, step).blockBytes(), blockHashes);
  std::array<char, pieceBytes> buffer;
  // The chunks are aligned in the file, so that no page is written twice.
  for (int64_t at = 0, size = 0; at < part.bytes(); at += size) {
    size = std::min(pieceBytes - (std::ssize(header) + at) % pieceBytes,
                    part.bytes() - at);
    if (!whole)
      readSavedPart(rank, state.name, part, at, std::span(buffer).first(size));
    std::span<const char> piece(whole ? whole + at : buffer.data(), size);
    hasher.add(piece);
    if (blocks)
      blocks->add(piece);
    file.write(piece);
  }
  if (blocks)
    blocks->flush();
  return {std::ssize(header) + part.bytes(), toHex(hasher.digest())};
}

} // namespace

int64_t Snapshot::bytesFor(const format::RankCheckpoint &layout, int64_t first,
                           int64_t last) {
  // Prefixes only grow, so bisection finds the last step that fits.
  int64_t bytes = 0;
  while (first <= last) {
    int64_t middle = first + (last - first) / 2;
    int64_t needed = packedBytes(layout.states, middle);
    if (needed > layout.budget) {
      last = middle - 1;
      continue;
    }
    bytes = needed;
    if (middle == last)
      break;
    first = middle + 1;
  }
  return bytes;
}

Snapshot::Snapshot(int64_t bytes) {
  try {
    memory.resize(bytes);
  } catch (const std::bad_alloc &) {
    memory = {};
  }
}

const char *Snapshot::take(const RankArrays &rank,
                           std::span<const format::StateLayout> states,
                           int64_t step) {
  if (memory.empty() || packedBytes(states, step) > capacity())
    return nullptr;
  std::span<char> rest = memory;
  for (const format::StateLayout &state : states) {
    format::SavedPart part = format::savedPart(state, step);
    readSavedPart(rank, state.name, part, 0, rest.first(part.bytes()));
    rest = rest.subspan(part.bytes());
  }
  return memory.data();
}

FileRecord writeRank(const std::filesystem::path &partial, int64_t step,
                     const LocalRank &local, const char *snapshot,
                     Index &index) {
  constexpr size_t maxOpenFiles = 64;
  std::filesystem::path folder = rankFolder(partial, index.rank);
  makeFolder(partial);
  makeFolder(folder);
  // Files are synced late, so that the disk works on one while the next is
  // written.
  std::vector<OpenFile> files;
  auto create = [&](const std::filesystem::path &path) -> OpenFile & {
    if (files.size() == maxOpenFiles)
      syncAndClose(files);
    return files.emplace_back(OpenFile::create(path));
  };
  auto writeWhole = [&](const std::filesystem::path &path,
                        std::string_view bytes) {
    create(path).write(bytes);
    return recordOf(bytes);
  };
  std::string blockHashes;
  for (const format::StateLayout &state : local.layout.states) {
    format::SavedPart part = format::savedPart(state, step);
    const char *whole = snapshot;
    if (snapshot)
      snapshot += part.bytes();
    else if (part.blocks == 1)
      whole = local.arrays->hostBytes(state.name);
    OpenFile &file = create(stateFile(partial, index.rank, state));
    index.states.push_back({state, writeStateFile(file, *local.arrays, state,
                                                  step, whole, blockHashes)});
  }
  for (const auto &[name, numbers] : local.rows)
    index.rows[name] = {
        std::ssize(numbers),
        writeWhole(rowsFile(partial, index.rank, name), encodeRows(numbers))};
  if (!index.rows.empty())
    index.blocks = writeWhole(blocksFile(partial, index.rank), blockHashes);
  FileRecord record = writeWhole(folder / indexFile, printIndex(index));
  syncAndClose(files);
  syncToDisk(folder);
  syncToDisk(partial);
  return record;
}

} // namespace dagplan::checkpoint
