// Summarizes for the user how one rank is spread over its GPUs.

#pragma once

#include "dagplan/Format/Plan.h"
#include "dagplan/Support/Json.h"

#include "llvm/Support/raw_ostream.h"

namespace dagplan {

struct PlacementReport {
  PlacementReport(const format::GpuTarget &target,
                  const format::RankPlan &rank);

  /// Prints a few indented lines.
  void print(llvm::raw_ostream &stream) const;

  struct Group {
    /// The node of the first buffer that the group writes.
    std::string node;
    std::vector<format::TileShare> shares;
    int64_t trafficBytes, remoteBytes;
  };

  format::GpuTarget target;
  std::vector<format::Buffer> buffers;
  std::vector<Group> groups;
  /// The memory of each device. The arena and the constants count whole pages.
  std::vector<int64_t> memoryBytes;
  /// The rows that each device computes, over all groups.
  std::vector<int64_t> rows;
  int64_t remoteBytes = 0;
};

void writeJson(JsonWriter &json, const PlacementReport &report);

} // namespace dagplan
