// Kernels that do nothing but float64 arithmetic, to measure a GPU's peak rate.
// Run scripts/gpu-kernels after changing this file.

#include "Prelude.h"

/// Calls `accumulate(sums, x)`, which is one instruction that adds to `Width`
/// sums, on several independent chains so that its latency is hidden.
template <int Width>
DEVICE void runChains(FlopsLoop loop, auto accumulate) {
  constexpr int count = FlopsLoop::chains * Width;
  double x = at<double>(loop.zero), sums[count];
  // The sums start from different values, so that no chains can be merged.
#pragma unroll
  for (int k = 0; k < count; ++k)
    sums[k] = x + (k + 1);
  do {
#pragma unroll
    for (int k = 0; k < FlopsLoop::repeats * count; k += Width)
      accumulate(&sums[k % count], x);
  } while (--loop.rounds);
#pragma unroll
  for (double sum : sums)
    x += sum;
  // This store never happens, but it keeps the compiler from dropping the work.
  if (x < 0)
    at<double>(loop.zero) = x;
}

// Each architecture has a module of its own, because a driver refuses a whole
// module whose PTX is newer than itself. Like the compiler's kernels, these use
// `mma`, for which CUDA C++ has no function.
#if __CUDA_ARCH__ == 750
KERNEL dagplan_flops_fma(FlopsLoop loop) {
  runChains<1>(loop, [](double *s, double x) { *s = __builtin_fma(x, x, *s); });
}
#elif __CUDA_ARCH__ == 800
KERNEL dagplan_flops_m8n8k4(FlopsLoop loop) {
  runChains<2>(loop, [](double *s, double x) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 "
        "{%0, %1}, {%2}, {%2}, {%0, %1};"
        : "+d"(s[0]), "+d"(s[1])
        : "d"(x));
  });
}
#elif __CUDA_ARCH__ == 900
KERNEL dagplan_flops_m16n8k4(FlopsLoop loop) {
  runChains<4>(loop, [](double *s, double x) {
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
        "{%0, %1, %2, %3}, {%4, %4}, {%4}, {%0, %1, %2, %3};"
        : "+d"(s[0]), "+d"(s[1]), "+d"(s[2]), "+d"(s[3])
        : "d"(x));
  });
}

KERNEL dagplan_flops_m16n8k8(FlopsLoop loop) {
  runChains<4>(loop, [](double *s, double x) {
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
        "{%0, %1, %2, %3}, {%4, %4, %4, %4}, {%4, %4}, {%0, %1, %2, %3};"
        : "+d"(s[0]), "+d"(s[1]), "+d"(s[2]), "+d"(s[3])
        : "d"(x));
  });
}
#endif
