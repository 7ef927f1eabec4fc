// Times independent multiply-adds in the widest vectors, and a STREAM triad
// over arrays too large for the caches.

#include "CpuPeaks.h"

#include "Runtime/Core/MappedMemory.h"
#include "Runtime/Core/ThreadPool.h"
#include "dagplan/Runtime/Core/Host.h"
#include "dagplan/Support/Clock.h"

#include <algorithm>
#include <array>

#include <unistd.h>

namespace dagplan::runtime {
namespace {

template <int Lanes>
using Vector [[gnu::vector_size(Lanes * sizeof(double))]] = double;

/// Twelve chains hide the latency of two pipelines, and fit in 16 registers.
constexpr int chains = 12, rounds = 20'000;

template <int Lanes>
[[gnu::always_inline]] inline void multiplyAdd() {
  // The volatile keeps the compiler from folding or dropping the loop.
  volatile double opaque = 0.5;
  Vector<Lanes> factor = Vector<Lanes>{} + opaque;
  std::array<Vector<Lanes>, chains> sums;
  for (Vector<Lanes> &sum : sums)
    sum = factor + opaque;
  for (int round = 0; round < rounds; ++round)
#pragma GCC unroll 12
    for (int k = 0; k < chains; ++k)
      sums[k] = sums[k] * factor + factor;
  for (const Vector<Lanes> &sum : sums)
    for (int lane = 0; lane < Lanes; ++lane)
      opaque = sum[lane];
}

[[gnu::target("avx512f")]] void multiplyAdd8() { multiplyAdd<8>(); }
[[gnu::target("fma")]] void multiplyAdd4() { multiplyAdd<4>(); }

double fastestSeconds(ThreadPool &pool, int64_t count, const auto &body) {
  double fastest = 1e9;
  for (int repeat = 0; repeat < 6; ++repeat) {
    auto start = Clock::now();
    pool.run(count, pool.size(), body);
    fastest = std::min(fastest, secondsSince(start));
  }
  return fastest;
}

double measureFlops(ThreadPool &pool) {
  std::pair<void (*)(), int> widest{multiplyAdd<2>, 2};
  if (missingCpuFeatures({"avx512f"}).empty())
    widest = {multiplyAdd8, 8};
  else if (missingCpuFeatures({"fma"}).empty())
    widest = {multiplyAdd4, 4};
  int64_t count = int64_t{64} * pool.size();
  return 2.0 * chains * rounds * static_cast<double>(widest.second * count) /
         fastestSeconds(pool, count, [&](int64_t begin, int64_t end, int) {
           for (; begin < end; ++begin)
             widest.first();
         });
}

double measureBandwidth(ThreadPool &pool) {
  constexpr int64_t block = 4096, vectorBytes = sizeof(Vector<2>);
  int64_t arrayBytes =
      std::clamp<int64_t>(sysconf(_SC_LEVEL3_CACHE_SIZE), 64 << 20, 512 << 20);
  int64_t blocks = arrayBytes / (block * vectorBytes), length = blocks * block;
  MappedMemory pages(3 * length * vectorBytes,
                     "the arrays that measure bandwidth");
  auto *a = reinterpret_cast<Vector<2> *>(pages.data());
  const Vector<2> *b = a + length, *c = b + length;
  return static_cast<double>(3 * length * vectorBytes) /
         fastestSeconds(pool, blocks, [=](int64_t begin, int64_t end, int) {
           for (int64_t k = begin * block; k < end * block; ++k)
             a[k] = b[k] + 3.0 * c[k];
         });
}

} // namespace

Peaks measureCpuPeaks(int threads) {
  ThreadPool pool(threads);
  return {measureFlops(pool), measureBandwidth(pool)};
}

} // namespace dagplan::runtime
