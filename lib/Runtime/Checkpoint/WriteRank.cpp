// Writes a rank's .npy files and its index, and hashes them on the way.

#include "WriteRank.h"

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

const char *Snapshot::take(const runtime::Rank &rank,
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
                     runtime::Rank &rank,
                     std::span<const format::StateLayout> states,
                     const char *snapshot, Index index) {
  constexpr size_t maxOpenFiles = 64;
  std::filesystem::path folder = rankFolder(partial, index.rank);
  makeFolder(partial);
  makeFolder(folder);
  // Files are synced late, so that the disk works on one while the next is
  // written.
  std::vector<OpenFile> files;
  std::array<char, pieceBytes> buffer;
  for (const format::StateLayout &state : states) {
    if (files.size() == maxOpenFiles)
      syncAndClose(files);
    files.push_back(OpenFile::create(stateFile(partial, index.rank, state)));
    Hasher hasher;
    auto append = [&](std::span<const char> bytes) {
      hasher.add(bytes);
      files.back().write(bytes);
    };
    format::SavedPart part = format::savedPart(state, step);
    std::string header = npy::encodeHeader(state.dtype, part.shape);
    append(header);
    const char *whole = snapshot;
    if (!snapshot && part.blocks == 1 && rank.gpus().empty())
      whole = rank.state(state.name).bytes.data();
    // The chunks are aligned in the file, so that no page is written twice.
    for (int64_t at = 0, size = 0; at < part.bytes(); at += size) {
      size = std::min(pieceBytes - (std::ssize(header) + at) % pieceBytes,
                      part.bytes() - at);
      if (!whole)
        readSavedPart(rank, state.name, part, at,
                      std::span(buffer).first(size));
      append({whole ? whole + at : buffer.data(), size_t(size)});
    }
    if (snapshot)
      snapshot += part.bytes();
    index.states.push_back(
        {state, {std::ssize(header) + part.bytes(), toHex(hasher.digest())}});
  }
  std::string text = printIndex(index);
  files.push_back(OpenFile::create(folder / indexFile));
  files.back().write(text);
  syncAndClose(files);
  syncToDisk(folder);
  syncToDisk(partial);
  return recordOf(text);
}

} // namespace dagplan::checkpoint
