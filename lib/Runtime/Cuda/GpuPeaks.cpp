// Times the kernels of Kernels/Flops.cu and a large copy on each GPU.

#include "GpuPeaks.h"

#include "Kernels/Ptx.inc"
#include "Stopwatch.h"
#include "TaskLowering.h"

#include <algorithm>
#include <set>

namespace dagplan::runtime::gpu {
namespace {

using cuda::driver;

constexpr int warp = 32;

struct FlopsKernel {
  int minCapability;
  const char *ptx, *name;
  /// The flops that one instruction does for a whole warp.
  int flopsPerWarp;
};

constexpr std::array flopsKernels{
    FlopsKernel{75, flopsSm75Ptx, "dagplan_flops_fma", 2 * warp},
    FlopsKernel{80, flopsSm80Ptx, "dagplan_flops_m8n8k4", 2 * 8 * 8 * 4},
    FlopsKernel{90, flopsSm90Ptx, "dagplan_flops_m16n8k4", 2 * 16 * 8 * 4},
    FlopsKernel{90, flopsSm90Ptx, "dagplan_flops_m16n8k8", 2 * 16 * 8 * 8}};

class Benchmark {
public:
  explicit Benchmark(const cuda::Gpu &gpu)
      : gpu(gpu), current(gpu), stream(cuda::makeStream(gpu)), stopwatch(gpu) {}

  double flopsPerSecond(const FlopsKernel &kernel) {
    constexpr int64_t threads = 256;
    int64_t blocks = 4 * gpu.attribute(cuda::DeviceAttribute::Multiprocessors);
    cuda::Module module = cuda::loadModule(gpu, kernel.ptx);
    cuda::FunctionHandle function = findFunction(gpu, module, kernel.name);
    cuda::DeviceMemory zero = allocateZeros(sizeof(double));
    int64_t flopsPerRound = blocks * threads / warp * FlopsLoop::chains *
                            FlopsLoop::repeats * kernel.flopsPerWarp;
    return static_cast<double>(flopsPerRound) *
           rate(1, 1 << 20, [&](int64_t rounds) {
             return makeLaunch(function, std::array<int64_t, 3>{blocks, 1, 1},
                               std::array<int64_t, 3>{threads, 1, 1}, 0,
                               {uint64_t(rounds), cuda::addressOf(zero.get())});
           });
  }

  double bytesPerSecond() {
    constexpr int64_t least = 1 << 16, most = 1 << 30;
    size_t free = 0, total = 0;
    driver().memGetInfo(&free, &total);
    cuda::DeviceMemory both;
    return 2 *
           rate(least, std::min<int64_t>(most, free / 4), [&](int64_t bytes) {
             both.reset();
             both = allocateZeros(2 * bytes);
             return [bytes, from = cuda::addressOf(both.get())](
                        cuda::StreamHandle stream) {
               driver().memcpyAsync(from + bytes, from, bytes, stream);
             };
           });
  }

private:
  cuda::DeviceMemory allocateZeros(int64_t bytes) {
    cuda::DeviceMemory memory = cuda::allocate(gpu, bytes, "measuring peaks");
    driver().memsetAsync(cuda::addressOf(memory.get()), 0, bytes, stream.get());
    return memory;
  }

  double fastestSeconds(const Operation &operation) {
    std::vector operations{operation};
    stopwatch.surround(operations, 0);
    double fastest = 1e9;
    for (int run = 0; run < 4; ++run) {
      for (const Operation &next : operations)
        next(stream.get());
      driver().streamSynchronize(stream.get());
      fastest = std::min(fastest, stopwatch.seconds());
    }
    return std::max(fastest, 1e-9);
  }

  /// Returns the amount done in a second. It doubles `amount`, up to `most`,
  /// until the time is long enough that launch overhead and caches do not
  /// matter.
  double rate(int64_t amount, int64_t most,
              const std::function<Operation(int64_t)> &make) {
    constexpr double enoughSeconds = 2e-3;
    for (;; amount *= 2) {
      double seconds = fastestSeconds(make(amount));
      if (seconds >= enoughSeconds || 2 * amount > most)
        return static_cast<double>(amount) / seconds;
    }
  }

  const cuda::Gpu &gpu;
  cuda::Current current;
  cuda::Stream stream;
  Stopwatch stopwatch;
};

} // namespace

Peaks measureGpuPeaks(const Grid &grid) {
  Peaks sums{};
  for (const cuda::Gpu *gpu : std::set(grid.begin(), grid.end())) {
    Benchmark bench(*gpu);
    double flops = 0;
    for (const FlopsKernel &kernel : flopsKernels)
      if (kernel.minCapability <= gpu->capability())
        flops = std::max(flops, bench.flopsPerSecond(kernel));
    sums.flopsPerSecond += flops;
    sums.bytesPerSecond += bench.bytesPerSecond();
  }
  return sums;
}

} // namespace dagplan::runtime::gpu
