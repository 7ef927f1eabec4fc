// Proposes splits of tensors and shares of tasks, and caches their evaluations.

#include "Candidates.h"

#include "dagplan/Format/Placement/Errors.h"
#include "dagplan/Format/Placement/OwnerCounter.h"
#include "dagplan/Solvers/Placement/Advice.h"

#include <algorithm>

namespace dagplan::placement {
namespace {

/// These limits exist because each share costs a launch, and each run three
/// calls of the driver.
constexpr int64_t maxPiecesPerDevice = 64, maxShares = 1024;
/// A gathered array often stacks a few parts, such as the faces of elements.
constexpr int64_t maxStackedParts = 6;

int64_t bytesUnder(const Tensor &tensor, size_t dimension) {
  int64_t bytes = tensor.itemBytes;
  for (size_t d = dimension + 1; d < tensor.shape.size(); ++d)
    bytes *= tensor.shape[d];
  return bytes;
}

/// Gives a device the tiles up to the one nearest to the fraction `part / all`
/// of the rows.
void extend(Shares &shares, const Task &task, int64_t part, int64_t all,
            int64_t device) {
  auto row = int64_t(__int128_t(task.rows) * part / all);
  int64_t end =
      part >= all ? task.tiles() : (row + task.tileRows / 2) / task.tileRows;
  int64_t first = shares.empty() ? 0 : shares.back().end;
  if (end <= first)
    return;
  if (shares.empty() || shares.back().device != device)
    shares.push_back({first, end, device, first * task.tileRows});
  shares.back().end = end;
  shares.back().endRow = std::min(end * task.tileRows, task.rows);
}

} // namespace

Shares allOn(const Task &task, int64_t device) {
  return {{0, task.tiles(), device, 0, task.rows}};
}

const Candidate *Candidates::onOneDevice(const Tensor &tensor, int64_t device) {
  int64_t bytes = tensor.bytes();
  auto [entry, isNew] = byOwner.try_emplace({bytes, device});
  Candidate &candidate = entry->second;
  if (isNew) {
    candidate = {
        {"", {devices}, {{0, divideUp(bytes, pageBytes), device}}, bytes},
        {},
        bytes,
        1 / double(devices),
        std::vector<int64_t>(devices)};
    candidate.held[device] = bytes;
  }
  return &candidate;
}

const Candidate *Candidates::evaluated(const Tensor &tensor, Extents over,
                                       const Spec &spec) {
  std::string text = printSpec(spec);
  auto [entry, isNew] =
      bySpec.try_emplace({tensor.shape, tensor.itemBytes, over.size(), text});
  Candidate &candidate = entry->second;
  if (isNew) {
    Evaluation result = evaluate(Partition::fromSpec(tensor.shape, over, spec),
                                 tensor.itemBytes, pageBytes);
    candidate = {
        {text, {over.begin(), over.end()}, result.allRuns(), result.localBytes},
        spec,
        result.totalBytes,
        result.accuracy() / result.imbalance(),
        result.bytesPerPosition};
    candidate.held[result.runs.back().device] -=
        result.reservedBytes() - result.totalBytes;
  }
  return &candidate;
}

const Candidate *Candidates::asked(const Tensor &tensor) {
  if (tensor.bytes() == 0 || tensor.shape.empty())
    return onOneDevice(tensor, 0);
  const Candidate *exact = evaluated(tensor, grid, *tensor.asked);
  return tensor.bytes() < pageBytes
             ? onOneDevice(tensor, exact->placement.runs.front().device)
             : exact;
}

const Candidate *Candidates::like(const Tensor &tensor,
                                  const Candidate &other) {
  return evaluated(tensor, other.placement.grid, other.spec);
}

const Candidate *Candidates::split(const Tensor &tensor, size_t dimension,
                                   int64_t block) {
  int64_t extent = tensor.shape[dimension];
  if (block < 1 || block >= extent)
    return nullptr;
  int64_t stretchBytes = block * bytesUnder(tensor, dimension);
  int64_t stretches = tensor.bytes() / stretchBytes;
  if (stretches > std::max(devices * maxPiecesPerDevice, maxShares) ||
      (stretches > devices && 2 * stretchBytes < pageBytes))
    return nullptr;
  return evaluated(tensor, {&devices, 1},
                   splitOnly(tensor.shape.size(), dimension,
                             block == divideUp(extent, devices)
                                 ? Split{Policy::Blocked}
                                 : Split{Policy::BlockCyclic, 0, block}));
}

std::vector<const Candidate *> Candidates::splits(const Tensor &tensor,
                                                  bool isGathered) {
  std::vector<const Candidate *> found;
  for (size_t d = 0; d < tensor.shape.size(); ++d) {
    int64_t block = divideUp(tensor.shape[d], devices);
    found.push_back(split(tensor, d, block));
    int64_t unit = indicesFillingPages(bytesUnder(tensor, d), pageBytes);
    if (unit < block)
      found.push_back(split(tensor, d, divideUp(block, unit) * unit));
    for (int64_t parts = 2; isGathered && parts <= maxStackedParts; ++parts)
      if (tensor.shape[d] % parts == 0)
        found.push_back(split(tensor, d, divideUp(block, parts)));
  }
  std::erase(found, nullptr);
  return found;
}

const Candidate *Candidates::blockCyclic(const Tensor &tensor,
                                         int64_t slabBytes,
                                         int64_t stretchBytes) {
  for (size_t d = 0; d < tensor.shape.size(); ++d)
    if (int64_t bytes = bytesUnder(tensor, d);
        bytes < slabBytes && bytes <= stretchBytes)
      return split(tensor, d, (stretchBytes + bytes / 2) / bytes);
  return nullptr;
}

Shares Candidates::evenShares(const Task &task) const {
  Shares shares;
  for (int64_t device = 0; device < devices; ++device)
    extend(shares, task, device + 1, devices, device);
  return shares;
}

Shares Candidates::sharesByElements(const Task &task,
                                    const Traversal &traversal,
                                    const Tensor &tensor,
                                    const Candidate &placed) {
  if (placed.spec.empty())
    return allOn(task, placed.placement.runs.front().device);
  std::unique_ptr<OwnerCounter> counter = makeOwnerCounter(
      Partition::fromSpec(tensor.shape, placed.placement.grid, placed.spec));
  int64_t elements = traversal.slabBytes / tensor.itemBytes;
  Shares shares;
  for (int64_t at = 0, walked = 0; at < elements; ++walked) {
    if (walked == maxShares)
      return {};
    Stretch stretch = counter->stretchAt(at);
    at = stretch.end;
    extend(shares, task, at, elements, stretch.owner);
  }
  return shares;
}

Shares Candidates::sharesByPages(const Task &task, const Traversal &traversal,
                                 const Candidate &placed) const {
  Shares shares;
  for (const PageRun &run : placed.placement.runs) {
    if (run.first * pageBytes >= traversal.slabBytes)
      break;
    extend(shares, task, (run.first + run.count) * pageBytes,
           traversal.slabBytes, run.device);
    if (std::ssize(shares) > maxShares)
      return {};
  }
  return shares;
}

} // namespace dagplan::placement
