// Estimates the local and remote bytes of traversals and gathers.

#include "Traffic.h"

#include <algorithm>

namespace dagplan::placement {
namespace {

/// These are rough ratios to the time of a local byte.
constexpr double remoteCost = 4, flopCost = 0.125;

int64_t scaled(int64_t value, int64_t part, int64_t all) {
  return int64_t(__int128_t(value) * part / all);
}

const PageRun *runAt(std::span<const PageRun> runs, int64_t page) {
  return &std::ranges::upper_bound(runs, page, {}, &PageRun::first)[-1];
}

} // namespace

Traffic::Traffic(const Task &task, const Shares &shares, int64_t deviceCount,
                 int64_t pageBytes)
    : task(task), shares(shares), pageBytes(pageBytes), devices(deviceCount) {
  for (const TileShare &share : shares) {
    devices[share.device].rows += share.endRow - share.firstRow;
    ++devices[share.device].launches;
  }
}

void Traffic::add(const Traversal &traversal, const Tensor &tensor,
                  const Candidate *placed) {
  int64_t slab = traversal.slabBytes, total = tensor.bytes();
  for (const TileShare &share : shares) {
    int64_t begin = scaled(slab, share.firstRow, task.rows);
    int64_t width = scaled(slab, share.endRow, task.rows) - begin;
    auto touchedBefore = [&](int64_t page) {
      int64_t byte = std::min(page * pageBytes, total);
      return byte / slab * width +
             std::clamp<int64_t>(byte % slab - begin, 0, width);
    };
    Device &device = devices[share.device];
    device.bytes += total / slab * width;
    if (!placed)
      continue;
    const std::vector<PageRun> &runs = placed->placement.runs;
    int64_t end = total - slab + begin + width;
    for (const PageRun *run = runAt(runs, begin / pageBytes);
         run <= &runs.back() && run->first * pageBytes < end; ++run)
      if (run->device != share.device)
        device.remoteBytes +=
            touchedBefore(run->first + run->count) - touchedBefore(run->first);
  }
}

void Traffic::add(const Gather &gather, const Tensor &tensor,
                  const Candidate *placed) {
  std::vector<int64_t> hits(devices.size()), remoteHits(devices.size());
  for (auto [tile, byte] : gather.samples) {
    int64_t device =
        std::ranges::upper_bound(shares, tile, {}, &TileShare::end)->device;
    ++hits[device];
    if (placed &&
        runAt(placed->placement.runs, byte / pageBytes)->device != device)
      ++remoteHits[device];
  }
  int64_t total = tensor.bytes(), samples = std::ssize(gather.samples);
  for (size_t k = 0; k < devices.size(); ++k) {
    int64_t elsewhere = placed ? total - placed->held[k] : 0;
    int64_t bytes = samples > 0
                        ? scaled(gather.bytes, hits[k], samples)
                        : scaled(gather.bytes, devices[k].rows, task.rows);
    int64_t remote = samples > 0 ? scaled(gather.bytes, remoteHits[k], samples)
                                 : scaled(bytes, elsewhere, total);
    devices[k].bytes += std::min(bytes, total);
    devices[k].remoteBytes += std::min(remote, elsewhere);
  }
}

int64_t Traffic::remoteBytes() const {
  int64_t bytes = 0;
  for (const Device &device : devices)
    bytes += device.remoteBytes;
  return bytes;
}

double Traffic::time() const {
  // A launch, and the wait for other devices, each take about as long as a
  // page.
  double slowest = 0;
  for (const Device &device : devices)
    slowest =
        std::max(slowest, double(device.bytes) +
                              (remoteCost - 1) * double(device.remoteBytes) +
                              flopCost * double(task.flops) *
                                  double(device.rows) / double(task.rows) +
                              double(device.launches) * double(pageBytes));
  return slowest + (shares.size() > 1 ? double(pageBytes) : 0);
}

} // namespace dagplan::placement
