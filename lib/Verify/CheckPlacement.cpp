// Checks runs and shares for gaps, and recounts the remote bytes of each task.

#include "dagplan/Verify/CheckPlacement.h"

#include "dagplan/Format/Placement/Errors.h"
#include "dagplan/Support/Array.h"

#include <algorithm>
#include <map>

namespace dagplan::placement {
namespace {

int64_t fraction(int64_t value, int64_t numerator, int64_t denominator) {
  return int64_t(__uint128_t(value) * numerator / denominator);
}

/// Recounts a task's remote bytes range by range.
class RemoteCounter {
public:
  RemoteCounter(const Problem &problem, const Solution &solution, size_t task)
      : problem(problem), solution(solution), task(problem.tasks[task]),
        shares(solution.assignments[task].shares) {}

  int64_t count() const {
    int64_t bytes = 0;
    for (const Traversal &traversal : task.traversals)
      bytes += count(traversal);
    for (const Gather &gather : task.gathers)
      bytes += count(gather);
    return bytes;
  }

private:
  int64_t foreign(size_t tensor, int64_t begin, int64_t end,
                  int64_t device) const {
    const std::vector<PageRun> &runs = solution.placements[tensor].runs;
    auto endOf = [&](const PageRun &run) {
      return (run.first + run.count) * problem.pageBytes;
    };
    int64_t bytes = 0;
    for (auto run = std::ranges::upper_bound(runs, begin, {}, endOf);
         begin < end; begin = endOf(*run++))
      if (run->device != device)
        bytes += std::min(end, endOf(*run)) - begin;
    return bytes;
  }

  int64_t count(const Traversal &traversal) const {
    int64_t bytes = 0, total = problem.tensors[traversal.tensor].bytes();
    for (int64_t slab = 0; slab < total; slab += traversal.slabBytes)
      for (const TileShare &share : shares)
        bytes += foreign(
            traversal.tensor,
            slab + fraction(traversal.slabBytes, share.firstRow, task.rows),
            slab + fraction(traversal.slabBytes, share.endRow, task.rows),
            share.device);
    return bytes;
  }

  int64_t count(const Gather &gather) const {
    struct Part {
      int64_t rows = 0, remoteSamples = 0;
    };
    std::map<int64_t, Part> parts;
    for (const TileShare &share : shares) {
      Part &part = parts[share.device];
      part.rows += share.endRow - share.firstRow;
      for (auto [tile, byte] : gather.samples)
        if (tile >= share.first && tile < share.end)
          part.remoteSamples +=
              foreign(gather.tensor, byte, byte + 1, share.device);
    }
    int64_t bytes = 0, total = problem.tensors[gather.tensor].bytes();
    for (auto [device, part] : parts) {
      int64_t most = foreign(gather.tensor, 0, total, device);
      bytes += std::min(
          most, gather.samples.empty()
                    ? fraction(fraction(gather.bytes, part.rows, task.rows),
                               most, total)
                    : fraction(gather.bytes, part.remoteSamples,
                               std::ssize(gather.samples)));
    }
    return bytes;
  }

  const Problem &problem;
  const Solution &solution;
  const Task &task;
  const std::vector<TileShare> &shares;
};

void checkAsked(const Problem &problem, const Tensor &tensor,
                const Placement &placement) {
  if (tensor.asked && !tensor.shape.empty() &&
      tensor.bytes() >= problem.pageBytes &&
      (placement.grid != problem.grid ||
       placement.spec != printSpec(*tensor.asked)))
    fail("it asks for ", printSpec(*tensor.asked), ", and has '",
         placement.spec, "' over ", describeShape(placement.grid));
}

void checkAssignment(const Problem &problem, const Solution &solution,
                     size_t id) {
  const Task &task = problem.tasks[id];
  const Solution::Assignment &assignment = solution.assignments[id];
  checkShares(assignment.shares, task.tiles(), countPositions(problem.grid));
  for (const TileShare &share : assignment.shares) {
    if (share.endRow != std::min(share.end * task.tileRows, task.rows))
      fail("the tiles up to ", share.end, " do not end at row ", share.endRow);
    if (task.isExternal && share.device != 0)
      fail("an external kernel is on device ", share.device);
  }
  if (int64_t bytes = RemoteCounter(problem, solution, id).count();
      bytes != assignment.remoteBytes)
    fail("it has ", bytes, " remote bytes, not ", assignment.remoteBytes);
}

void checkEach(std::string_view kind, size_t count, size_t answers,
               const std::function<void(size_t)> &checkOne) {
  if (answers != count)
    fail("there are ", answers, " answers for ", count, " ", kind, "s");
  for (size_t id = 0; id < count; ++id)
    withErrorContext([&] { return concat(kind, " ", id); },
                     [&] { checkOne(id); });
}

} // namespace

void checkPageBytes(int64_t pageBytes) {
  // A buffer that starts on a page is then aligned.
  constexpr int64_t unit = 64, most = 1 << 30;
  if (pageBytes < unit || pageBytes > most || pageBytes % unit != 0)
    fail("a page of a plan has a multiple of ", unit, " bytes, up to ", most,
         ", not ", pageBytes);
}

void checkRuns(std::span<const PageRun> runs, int64_t pages, int64_t devices) {
  int64_t next = 0;
  for (const PageRun &run : runs) {
    if (run.device < 0 || run.device >= devices)
      fail("a run is on device ", run.device, " of ", devices);
    if (run.first != next || run.count < (pages > 0 ? 1 : 0) ||
        run.count > pages - next)
      fail("a run of ", run.count, " pages from ", run.first,
           " does not continue from page ", next, " of ", pages);
    next += run.count;
  }
  if (next != pages)
    fail("the runs cover ", next, " of ", pages, " pages");
}

void checkShares(std::span<const TileShare> shares, int64_t tiles,
                 int64_t devices) {
  int64_t next = 0, nextRow = 0;
  for (const TileShare &share : shares) {
    if (share.device < 0 || share.device >= devices)
      fail("a share is on device ", share.device, " of ", devices);
    if (share.first != next || share.end <= next)
      fail("the share of tiles ", share.first, " to ", share.end,
           " does not continue from tile ", next);
    if (share.firstRow != nextRow || share.endRow <= nextRow)
      fail("the share of rows ", share.firstRow, " to ", share.endRow,
           " does not continue from row ", nextRow);
    next = share.end;
    nextRow = share.endRow;
  }
  if (next != tiles)
    fail("the shares cover ", next, " of ", tiles, " tiles");
}

void checkPlacement(const Placement &placement, const Tensor &tensor,
                    Extents grid, int64_t pageBytes, int64_t lead) {
  int64_t devices = countPositions(grid), bytes = tensor.bytes();
  if (!std::ranges::equal(placement.grid, grid) &&
      placement.grid != std::vector{devices})
    fail("its grid is ", describeShape(placement.grid),
         ", and the devices' is ", describeShape(grid));
  checkRuns(placement.runs, bytes == 0 ? 0 : divideUp(lead + bytes, pageBytes),
            devices);
  if (placement.spec.empty()) {
    if (placement.runs.size() != 1 || placement.localBytes != bytes)
      fail("it has no spec, so it must have one run, with all ", bytes,
           " bytes local");
    return;
  }
  if (bytes < pageBytes || lead != 0)
    fail("it has a spec, so it must start on a page and fill one");
  Evaluation exact = evaluate(Partition::fromSpec(tensor.shape, placement.grid,
                                                  parseSpec(placement.spec)),
                              tensor.itemBytes, pageBytes);
  if (exact.allRuns() != placement.runs ||
      exact.localBytes != placement.localBytes)
    fail("its runs or local bytes are not those of ", placement.spec);
}

bool liesOnOwners(std::span<const PageRun> runs, int64_t first,
                  std::span<const PageRun> pages) {
  return std::ranges::all_of(runs, [&](const PageRun &run) {
    int64_t page = first + run.first, end = page + run.count;
    auto owner = std::ranges::upper_bound(
        pages, page, {}, [](const PageRun &it) { return it.first + it.count; });
    for (; page < end && owner != pages.end() && owner->device == run.device;
         ++owner)
      page = owner->first + owner->count;
    return page >= end;
  });
}

void check(const Problem &problem, const Solution &solution) {
  checkEach("tensor", problem.tensors.size(), solution.placements.size(),
            [&](size_t id) {
              checkPlacement(solution.placements[id], problem.tensors[id],
                             problem.grid, problem.pageBytes);
              checkAsked(problem, problem.tensors[id], solution.placements[id]);
            });
  checkEach("task", problem.tasks.size(), solution.assignments.size(),
            [&](size_t id) { checkAssignment(problem, solution, id); });
}

} // namespace dagplan::placement
