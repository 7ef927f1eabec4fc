// Rank maps and status at a million ranks. Times are CPU times.

#include "dagplan/Runtime/Status/Diagnosis.h"
#include "dagplan/Support/Fail.h"

#include <cstdio>
#include <ctime>

using namespace dagplan;
using namespace dagplan::status;

namespace {

constexpr uint64_t ranks = 1'000'000;

void mergeInATree(const char *name, uint64_t values) {
  std::clock_t start = std::clock();
  std::vector<RankPatch<uint64_t>> patches(ranks);
  for (uint64_t rank = 0; rank < ranks; ++rank)
    patches[rank].add({rank, rank + 1}, rank % values);
  for (uint64_t stride = 1; stride < ranks; stride *= 2)
    for (uint64_t left = 0; left + stride < ranks; left += 2 * stride) {
      patches[left].merge(patches[left + stride]);
      patches[left + stride] = {};
    }
  std::printf(
      "one-rank patches with %s values merge into %zu spans in %.2f s\n", name,
      patches[0].spans().size(),
      static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
}

void measureStatus() {
  Report running, failed;
  running.add({0, ranks}, {Phase::Running, 120});
  for (uint64_t rank = 4096; rank < ranks; rank += ranks / 10)
    failed.add({rank, rank + 1},
               {Phase::Failed, 119,
                concat("graph/rank", rank,
                       ".json: node 'face' (solver.py:120): "
                       "an index is out of range")},
               {Activity::Kernel, 119, "flux"});
  Snapshot snapshot(ranks);
  snapshot.run = "0123456789abcdef";
  snapshot.merge(running);
  snapshot.merge(failed);
  std::printf(
      "the status with 10 failures has %zu bytes of JSON and %td lines\n",
      printJson(snapshot).size(), std::ranges::count(describe(snapshot), '\n'));
}

} // namespace

int main() try {
  mergeInATree("equal", 1);
  mergeInATree("distinct", ranks);
  measureStatus();
} catch (const std::exception &error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
