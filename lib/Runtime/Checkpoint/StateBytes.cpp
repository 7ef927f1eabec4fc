// Packs the used blocks of a prefix for saving, and spreads them out again for
// restoring.

#include "StateBytes.h"

#include "Metadata.h"
#include "OpenFile.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/Hash.h"

#include <algorithm>
#include <array>

namespace dagplan::checkpoint {

void readSavedPart(const runtime::Rank &rank, const std::string &state,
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

void expandState(
    const std::filesystem::path &path, const SavedState &saved, int64_t step,
    const std::function<void(int64_t, std::span<const char>)> &take) {
  format::SavedPart part = format::savedPart(saved.state, step);
  requireRegularFile(path);
  OpenFile file = OpenFile::open(path);
  Hasher hasher;
  std::vector<char> piece(pieceBytes);
  auto readNext = [&](int64_t bytes) {
    std::span<char> to = std::span(piece).first(bytes);
    file.read(to);
    hasher.add(to);
  };
  for (int64_t header = saved.file.bytes - part.bytes(); header > 0;
       header -= pieceBytes)
    readNext(std::min(header, pieceBytes));

  auto savedBefore = [&](int64_t offset) {
    return offset / part.stride * part.blockBytes +
           std::min(offset % part.stride, part.blockBytes);
  };
  std::vector<char> expanded(pieceBytes);
  int64_t total = part.blocks * part.stride;
  for (int64_t begin = 0; begin < total; begin += pieceBytes) {
    int64_t end = std::min(begin + pieceBytes, total);
    int64_t first = savedBefore(begin), bytes = savedBefore(end) - first;
    readNext(bytes);
    if (bytes == end - begin) {
      take(begin, std::span(piece).first(bytes));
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
  expectRecord(path,
               {static_cast<int64_t>(file_size(path)), toHex(hasher.digest())},
               saved.file);
}

} // namespace dagplan::checkpoint
