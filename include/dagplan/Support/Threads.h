// Says how many threads the process should use, and starts them.

#pragma once

#include <functional>
#include <thread>
#include <vector>

namespace dagplan {

constexpr int maxProcessors = 8192;

/// Returns the numbers of the processors in this thread's affinity mask. If
/// OpenMP has bound the thread, it returns those of all of OpenMP's places.
std::vector<int> allowedProcessors();

/// Returns `cores`, or the number in OMP_NUM_THREADS if that is less.
int limitByOpenMp(int cores);

/// Returns how many threads a process that is alone should use, given its
/// processors, the quota of its control groups, and OMP_NUM_THREADS.
int availableCores();

/// Starts a thread that may run on any of `processors`, however its creator is
/// bound. Throws std::system_error if there can be no more threads.
std::thread startThreadOn(const std::vector<int> &processors,
                          std::function<void()> body);

} // namespace dagplan
