// Packs the used blocks of a prefix for saving, and spreads them out again for
// restoring.

#include "StateBytes.h"

#include "Metadata.h"
#include "OpenFile.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/Hash.h"

#include <algorithm>
#include <array>
#include <utility>

namespace dagplan::checkpoint {
namespace {

/// Passes on a whole array in pieces. `next(n)` returns the next n of its saved
/// bytes, which are never more than a piece.
void expandPart(const format::SavedPart &part,
                const std::function<std::span<const char>(int64_t)> &next,
                const TakePiece &take) {
  auto savedBefore = [&](int64_t offset) {
    return offset / part.stride * part.blockBytes +
           std::min(offset % part.stride, part.blockBytes);
  };
  std::vector<char> expanded(pieceBytes);
  int64_t total = part.blocks * part.stride;
  for (int64_t begin = 0; begin < total; begin += pieceBytes) {
    int64_t end = std::min(begin + pieceBytes, total);
    int64_t first = savedBefore(begin), bytes = savedBefore(end) - first;
    std::span<const char> piece = next(bytes);
    if (bytes == end - begin) {
      take(begin, piece);
      continue;
    }
    std::ranges::fill(expanded, 0);
    for (int64_t at = begin; at < end; at += part.stride - at % part.stride) {
      int64_t blockEnd = std::min(at - at % part.stride + part.stride, end);
      std::copy(piece.begin() + (savedBefore(at) - first),
                piece.begin() + (savedBefore(blockEnd) - first),
                expanded.begin() + (at - begin));
    }
    take(begin, std::span(expanded).first(end - begin));
  }
}

/// Writes the pieces that `expand` passes to its argument into a state.
void writePieces(RankArrays &rank, const format::StateLayout &state,
                 const std::function<void(const TakePiece &)> &expand) {
  // A paged state is written only where it differs, because writing its zeros
  // would allocate all its pages.
  std::vector<char> present(state.pageBytes > 0 ? pieceBytes : 0);
  auto isInPlace = [&](int64_t offset, std::span<const char> piece) {
    std::span<char> to = std::span(present).first(piece.size());
    rank.readState(state.name, offset, to);
    return std::ranges::equal(to, piece);
  };
  expand([&](int64_t offset, std::span<const char> piece) {
    if (present.empty() || !isInPlace(offset, piece))
      rank.writeState(state.name, offset, piece);
  });
  rank.markStateGiven(state.name);
}

} // namespace

void readSavedPart(const RankArrays &rank, const std::string &state,
                   const format::SavedPart &part, int64_t offset,
                   std::span<char> to) {
  // A read may be a copy from a device, so short blocks are read many at once.
  std::array<char, 32 << 10> window;
  while (!to.empty()) {
    int64_t start = offset / part.blockBytes * part.stride;
    int64_t within = offset % part.blockBytes;
    int64_t blocks = std::min(std::ssize(to) / part.blockBytes,
                              std::ssize(window) / part.stride);
    int64_t done = std::min(part.blockBytes - within, std::ssize(to));
    if (within == 0 && blocks > 1) {
      rank.readState(state, start,
                     std::span(window).first(blocks * part.stride));
      for (int64_t k = 0; k < blocks; ++k)
        std::copy_n(&window[k * part.stride], part.blockBytes,
                    &to[k * part.blockBytes]);
      done = blocks * part.blockBytes;
    } else {
      rank.readState(state, start + within, to.first(done));
    }
    to = to.subspan(done);
    offset += done;
  }
}

void expandState(const std::filesystem::path &path, const SavedState &saved,
                 int64_t step, const TakePiece &take) {
  format::SavedPart part = format::savedPart(saved.state, step);
  requireRegularFile(path);
  OpenFile file = OpenFile::open(path);
  Hasher hasher;
  std::vector<char> piece(pieceBytes);
  auto readNext = [&](int64_t bytes) {
    std::span<char> to = std::span(piece).first(bytes);
    file.read(to);
    hasher.add(to);
    return to;
  };
  for (int64_t header = saved.file.bytes - part.bytes(); header > 0;
       header -= pieceBytes)
    readNext(std::min(header, pieceBytes));
  expandPart(part, readNext, take);
  expectRecord(path,
               {static_cast<int64_t>(file_size(path)), toHex(hasher.digest())},
               saved.file);
}

void restoreFromFile(RankArrays &rank, const format::StateLayout &state,
                     const std::filesystem::path &file, const SavedState &saved,
                     int64_t step) {
  writePieces(rank, state, [&](const TakePiece &take) {
    expandState(file, saved, step, take);
  });
}

void restoreFromMemory(RankArrays &rank, const format::StateLayout &state,
                       std::span<const char> bytes, int64_t step) {
  auto next = [&](int64_t count) {
    return std::exchange(bytes, bytes.subspan(count)).first(count);
  };
  writePieces(rank, state, [&](const TakePiece &take) {
    expandPart(format::savedPart(state, step), next, take);
  });
}

} // namespace dagplan::checkpoint
