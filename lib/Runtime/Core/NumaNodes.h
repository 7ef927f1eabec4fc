// Keeps each thread of a pool near the memory that it has touched first.

#pragma once

#include <filesystem>
#include <vector>

namespace dagplan::runtime {

/// Returns the processors on which each thread may run. Consecutive threads get
/// those of one NUMA node, in proportion to its share of `allowed`. Threads for
/// less than half of `allowed` stay free, as other processes may have the rest.
std::vector<std::vector<int>> processorsOfThreads(
    int threads, const std::vector<int> &allowed,
    const std::filesystem::path &nodes = "/sys/devices/system/node");

} // namespace dagplan::runtime
