// Reads from sysfs which processors each NUMA node has.

#include "NumaNodes.h"

#include <algorithm>
#include <fstream>
#include <map>

namespace dagplan::runtime {
namespace {

/// Returns those of `allowed` that are in a list such as "0-3,8,10-11".
std::vector<int> listedAmong(const std::vector<int> &allowed,
                             std::ifstream list) {
  std::vector<int> found;
  for (int first = 0; list >> first;) {
    int last = first;
    if (list.get() == '-')
      (list >> last).get();
    std::ranges::copy_if(allowed, std::back_inserter(found),
                         [&](int k) { return k >= first && k <= last; });
  }
  return found;
}

} // namespace

std::vector<std::vector<int>>
processorsOfThreads(int threads, const std::vector<int> &allowed,
                    const std::filesystem::path &nodes) {
  std::vector<std::vector<int>> result(threads, allowed);
  if (threads < 2 || 2 * result.size() < allowed.size())
    return result;
  std::map<std::filesystem::path, std::vector<int>> byNode;
  std::error_code missing;
  for (const std::filesystem::path &node :
       std::filesystem::directory_iterator(nodes, missing))
    byNode[node] = listedAmong(allowed, std::ifstream(node / "cpulist"));
  // This has each node once for each of its processors.
  std::vector<const std::vector<int> *> seats;
  for (const auto &[node, processors] : byNode)
    seats.insert(seats.end(), processors.size(), &processors);
  if (!seats.empty() && seats.size() == allowed.size())
    for (size_t thread = 0; thread < result.size(); ++thread)
      result[thread] = *seats[thread * seats.size() / result.size()];
  return result;
}

} // namespace dagplan::runtime
