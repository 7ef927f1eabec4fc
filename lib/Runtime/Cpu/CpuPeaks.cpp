// Times independent multiply-adds in the widest vectors, and a STREAM triad on
// arrays in each level of cache and in memory.

#include "CpuPeaks.h"

#include "Runtime/Core/MappedMemory.h"
#include "Runtime/Core/Processor.h"
#include "Runtime/Core/ThreadPool.h"
#include "dagplan/Runtime/Core/Host.h"
#include "dagplan/Support/Clock.h"
#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <ranges>
#include <set>
#include <span>

namespace dagplan::runtime {
namespace {

template <int Lanes>
using Vector [[gnu::vector_size(Lanes * sizeof(double))]] = double;

/// The chains hide the latency of all pipelines, and fit in the registers.
/// x86-64 has two pipelines and 16 registers, and AArch64 up to six and 32.
constexpr int chains = std::string_view(hostArchitecture) == "x86_64" ? 12 : 24;
constexpr int rounds = 20'000;

template <int Lanes>
[[gnu::always_inline]] inline void multiplyAdd() {
  // The volatile keeps the compiler from folding or dropping the loop.
  volatile double opaque = 0x1p-20;
  Vector<Lanes> factor = Vector<Lanes>{} + opaque;
  std::array<Vector<Lanes>, chains> sums;
  for (Vector<Lanes> &sum : sums)
    sum = factor + opaque;
  // A sum is its own addend, since that is the operand which NEON overwrites.
  for (int round = 0; round < rounds; ++round)
#pragma GCC unroll 24
    for (int k = 0; k < chains; ++k)
      sums[k] += sums[k] * factor;
  for (const Vector<Lanes> &sum : sums)
    for (int lane = 0; lane < Lanes; ++lane)
      opaque = sum[lane];
}

/// Computes a = b + 3c, where the three arrays lie side by side in `bytes`.
template <int Lanes>
[[gnu::always_inline]] inline void triad(char *bytes, int64_t size) {
  int64_t length = size / (3 * sizeof(Vector<Lanes>));
  auto *a = reinterpret_cast<Vector<Lanes> *>(bytes);
  const Vector<Lanes> *b = a + length, *c = b + length;
#pragma GCC unroll 4
  for (int64_t k = 0; k < length; ++k)
    a[k] = b[k] + 3.0 * c[k];
}

#ifdef __x86_64__
[[gnu::target("avx512f")]] void multiplyAdd8() { multiplyAdd<8>(); }
[[gnu::target("fma")]] void multiplyAdd4() { multiplyAdd<4>(); }
[[gnu::target("avx512f")]] void triad8(char *bytes, int64_t size) {
  triad<8>(bytes, size);
}
[[gnu::target("fma")]] void triad4(char *bytes, int64_t size) {
  triad<4>(bytes, size);
}
#endif

struct Loops {
  int lanes;
  void (*multiplyAdd)();
  void (*triad)(char *bytes, int64_t size);
};

Loops widestLoops() {
#ifdef __x86_64__
  if (missingCpuFeatures({"avx512f"}).empty())
    return {8, multiplyAdd8, triad8};
  if (missingCpuFeatures({"fma"}).empty())
    return {4, multiplyAdd4, triad4};
#endif
  return {2, multiplyAdd<2>, triad<2>};
}

/// Returns the bytes of each level of data cache that `threads` threads have
/// together. The C library's figures would be those of the whole socket.
std::vector<int64_t> cacheSizes(int threads) {
  std::vector<int> processors = allowedProcessors();
  // Each level has its size, and the lists of processors that share one cache.
  std::map<int, std::pair<int64_t, std::set<std::string>>> levels;
  for (int processor : processors)
    for (int index = 0;; ++index) {
      auto read = [&](std::string_view name, auto &value) {
        return bool(
            std::ifstream(concat("/sys/devices/system/cpu/cpu", processor,
                                 "/cache/index", index, "/", name)) >>
            value);
      };
      std::string type, sharers;
      int level = 0;
      int64_t kibibytes = 0;
      if (!read("type", type) || !read("level", level) ||
          !read("size", kibibytes) || !read("shared_cpu_list", sharers))
        break;
      if (type != "Instruction" && kibibytes > 0) {
        levels[level].first = kibibytes << 10;
        levels[level].second.insert(sharers);
      }
    }
  std::vector<int64_t> sizes;
  for (const auto &[bytes, caches] : std::views::values(levels))
    sizes.push_back(bytes * std::min<int64_t>(std::ssize(caches), threads));
  return sizes;
}

class CpuBenchmark {
public:
  explicit CpuBenchmark(int threads) : pool(threads) {}

  double flopsPerSecond() {
    constexpr int calls = 16;
    return 2.0 * chains * rounds * loops.lanes * calls * pool.size() /
           fastestSeconds([](int64_t) {},
                          [&](int64_t) {
                            for (int call = 0; call < calls; ++call)
                              loops.multiplyAdd();
                          });
  }

  /// Each thread goes over its part of `memory` again and again.
  double bandwidthOfCache(std::span<char> memory) {
    int64_t size = bytesOfThread(memory), passes = 1 + (16 << 20) / size;
    return static_cast<double>(size * passes * pool.size()) /
           fastestSeconds([](int64_t) {},
                          [&](int64_t thread) {
                            for (int64_t pass = 0; pass < passes; ++pass)
                              loops.triad(&memory[thread * size], size);
                          });
  }

  /// Arrays larger than the caches would take more memory than many runs do, so
  /// small ones are flushed from the caches before each pass.
  double bandwidthOfMemory(std::span<char> memory) {
    int64_t size = bytesOfThread(memory);
    auto flush = [&](int64_t thread) {
      for (int64_t offset = 0; offset < size; offset += lineBytes)
        flushCacheLine(&memory[thread * size + offset]);
      awaitCacheFlushes();
    };
    return static_cast<double>(size * pool.size()) /
           fastestSeconds(flush, [&](int64_t thread) {
             loops.triad(&memory[thread * size], size);
           });
  }

private:
  static constexpr int64_t lineBytes = 64;

  /// Three arrays of whole cache lines fit into the result.
  int64_t bytesOfThread(std::span<char> memory) const {
    return std::ssize(memory) / (3 * lineBytes * pool.size()) * 3 * lineBytes;
  }

  /// Both functions take the number of a thread's part of the work.
  double fastestSeconds(const auto &prepare, const auto &work) {
    auto runAll = [&](const auto &function) {
      pool.run(pool.size(), pool.size(), [&](int64_t begin, int64_t end, int) {
        for (; begin < end; ++begin)
          function(begin);
      });
    };
    double fastest = 1e9;
    for (int repeat = 0; repeat < 12; ++repeat) {
      runAll(prepare);
      auto start = Clock::now();
      runAll(work);
      fastest = std::min(fastest, secondsSince(start));
    }
    return fastest;
  }

  ThreadPool pool;
  Loops loops = widestLoops();
};

} // namespace

Peaks measureCpuPeaks(int threads) {
  // Three times a core's second-level cache is enough to reach the third.
  constexpr int64_t bytesOfThread = 3 << 20, leastOfThread = 12 << 10;
  MappedMemory pages(bytesOfThread * threads,
                     "the arrays that measure bandwidth");
  std::span memory(pages.data(), pages.size());
  CpuBenchmark benchmark(threads);
  Peaks peaks{benchmark.flopsPerSecond(), benchmark.bandwidthOfMemory(memory)};
  for (int64_t bytes : cacheSizes(threads)) {
    int64_t used = std::clamp(bytes / 2, leastOfThread * threads, pages.size());
    peaks.caches.push_back(
        {bytes, benchmark.bandwidthOfCache(memory.first(used))});
  }
  return peaks;
}

} // namespace dagplan::runtime
