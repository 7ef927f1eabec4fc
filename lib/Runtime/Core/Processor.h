// Wraps the few instructions that the runtime needs and C++ cannot express, for
// each architecture.

#pragma once

#include <cstdint>

namespace dagplan::runtime {

#ifdef __x86_64__

/// The name that a plan for this architecture has in its header.
constexpr const char *hostArchitecture = "x86_64";

/// Idles for some nanoseconds, between two tries of a busy wait.
inline void pauseProcessor() { __builtin_ia32_pause(); }

/// Reads a counter that rises at a fixed rate, once all earlier instructions
/// have finished.
inline uint64_t readTicks() {
  unsigned processor = 0;
  return __builtin_ia32_rdtscp(&processor);
}

/// Starts to write a line back to memory, and to drop it from all caches.
inline void flushCacheLine(const void *address) {
  __builtin_ia32_clflush(address);
}
inline void awaitCacheFlushes() { __builtin_ia32_mfence(); }

/// Orders the stores that have bypassed the caches before all later stores.
inline void fenceBypassingStores() { __builtin_ia32_sfence(); }

#elif defined(__aarch64__)

constexpr const char *hostArchitecture = "aarch64";

/// The instruction `yield` would take no time on a core that has one thread.
inline void pauseProcessor() { asm volatile("isb"); }

inline uint64_t readTicks() {
  uint64_t ticks = 0;
  asm volatile("isb\n\tmrs %0, cntvct_el0" : "=r"(ticks) : : "memory");
  return ticks;
}

inline void flushCacheLine(const void *address) {
  asm volatile("dc civac, %0" : : "r"(address) : "memory");
}
inline void awaitCacheFlushes() { asm volatile("dsb sy" : : : "memory"); }

/// The release of an atomic orders those stores too.
inline void fenceBypassingStores() {}

#else
#error "dagplan runs only on x86-64 and AArch64"
#endif

} // namespace dagplan::runtime
