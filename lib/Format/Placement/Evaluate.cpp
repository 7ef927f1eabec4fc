// Gives each page to the owner of most of its bytes, and compares placements.

#include "dagplan/Format/Placement/OwnerCounter.h"

#include "dagplan/Format/Placement/Errors.h"

#include <algorithm>
#include <cassert>

namespace dagplan::placement {
namespace {

/// This limits the stretches walked and the closed-form counts, which each take
/// some tens of nanoseconds.
constexpr int64_t maxSteps = int64_t{1} << 28;

class PageVote {
public:
  PageVote(OwnerCounter &counter, Extents shape, Extents grid,
           int64_t itemBytes, int64_t pageBytes)
      : counter(counter), itemBytes(itemBytes), pageBytes(pageBytes),
        positions(countPositions(grid)), stepsPerCount(1 + positions / 16),
        tally(positions) {
    if (itemBytes < 1)
      refuse("itemsize below 1", "found ", itemBytes);
    if (itemBytes > pageBytes)
      refuse("itemsize above page size", "an element has ", itemBytes,
             " bytes, and a page ", pageBytes);
    result.totalBytes =
        checkedProduct(countElements(shape), itemBytes, "the size in bytes");
    result.pageBytes = pageBytes;
    result.pages = divideUp(result.totalBytes, pageBytes);
    checkedProduct(result.pages, pageBytes, "the reserved size");
    result.bytesPerPosition.resize(positions);
    int64_t maxCounts = maxSteps / stepsPerCount;
    if (counter.rows > maxCounts ||
        (counter.stretches > maxSteps && result.pages > maxCounts))
      refuse("too large", "the owner changes within ", result.pages,
             " pages and ", counter.rows,
             " rows, and the limit for this grid is ", maxCounts, " of each");
  }

  Evaluation run() && {
    for (int64_t page = 0; page < result.pages;) {
      int64_t begin = page * pageBytes;
      reach(begin);
      int64_t end = stretchEnd == result.totalBytes ? result.pages
                                                    : stretchEnd / pageBytes;
      if (end > page) {
        award(page, end - page, owner, endOfPage(end - 1) - begin);
        page = end;
      } else {
        countOwners(begin, endOfPage(page));
        auto [winner, bytes] = tally.close();
        award(page++, 1, winner, bytes);
      }
    }
    assert(result.localBytes <= result.totalBytes);
    return std::move(result);
  }

private:
  int64_t endOfPage(int64_t page) const {
    return std::min((page + 1) * pageBytes, result.totalBytes);
  }

  void reach(int64_t byte) {
    if (byte < stretchEnd)
      return;
    Stretch stretch = counter.stretchAt(byte / itemBytes);
    owner = stretch.owner;
    stretchEnd = stretch.end * itemBytes;
  }

  /// Walks the stretches for as long as one count would take, and then counts
  /// the whole elements that are left. So the cheaper way costs at most double.
  void countOwners(int64_t at, int64_t end) {
    for (int64_t walked = 1; at < end; ++walked) {
      reach(at);
      tally.add(owner, std::min(stretchEnd, end) - at);
      at = stretchEnd;
      if (walked == stepsPerCount && at < end) {
        counter.count(at / itemBytes, end / itemBytes, itemBytes, tally);
        at = end / itemBytes * itemBytes;
      }
    }
  }

  void award(int64_t first, int64_t count, int64_t position, int64_t bytes) {
    result.localBytes += bytes;
    result.bytesPerPosition[position] += count * pageBytes;
    if (std::exchange(lastWinner, position) != position) {
      if (++result.allocations <= maxRuns)
        result.runs.push_back({first, count, position});
    } else if (result.allocations <= maxRuns) {
      result.runs.back().count += count;
    }
  }

  OwnerCounter &counter;
  int64_t itemBytes, pageBytes, positions, stepsPerCount;
  Tally tally;
  Evaluation result;
  /// These describe the stretch that was asked for last. Its end is in bytes.
  int64_t owner = 0, stretchEnd = 0;
  int64_t lastWinner = -1;
};

} // namespace

double Evaluation::imbalance() const {
  return double(std::ranges::max(bytesPerPosition)) *
         double(bytesPerPosition.size()) / double(reservedBytes());
}

const std::vector<PageRun> &Evaluation::allRuns() const {
  if (allocations > std::ssize(runs))
    refuse("too large", "the pages form ", allocations,
           " runs, and the limit is ", maxRuns);
  return runs;
}

Evaluation evaluate(const Partition &partition, int64_t itemBytes,
                    int64_t pageBytes) {
  return PageVote(*makeOwnerCounter(partition), partition.shape(),
                  partition.grid(), itemBytes, pageBytes)
      .run();
}

Evaluation evaluate(const OwnerFunction &owner, Extents shape, Extents grid,
                    int64_t itemBytes, int64_t pageBytes) {
  return PageVote(*makeOwnerCounter(owner, shape, grid), shape, grid, itemBytes,
                  pageBytes)
      .run();
}

Move priceMove(const Evaluation &from, const Evaluation &to) {
  if (from.totalBytes != to.totalBytes || from.pageBytes != to.pageBytes)
    refuse("mismatch", "a move needs equal sizes of tensor and page");
  size_t positions =
      std::max(from.bytesPerPosition.size(), to.bytesPerPosition.size());
  Move move{0, std::vector<int64_t>(positions),
            std::vector<int64_t>(positions)};
  auto source = from.allRuns().begin(), target = to.allRuns().begin();
  for (int64_t page = 0; page < from.pages;) {
    int64_t end =
        std::min(source->first + source->count, target->first + target->count);
    if (source->device != target->device) {
      int64_t bytes = std::min(end * from.pageBytes, from.totalBytes) -
                      page * from.pageBytes;
      move.bytes += bytes;
      move.sent[source->device] += bytes;
      move.received[target->device] += bytes;
    }
    page = end;
    source += source->first + source->count == end ? 1 : 0;
    target += target->first + target->count == end ? 1 : 0;
  }
  return move;
}

} // namespace dagplan::placement
