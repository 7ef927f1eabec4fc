#pragma once

#include "dagplan/Format/Plan.h"

#include "llvm/Support/JSON.h"

namespace dagplan {

/// How one rank is spread over its GPUs.
struct PlacementReport {
  PlacementReport(const format::CudaTarget &target,
                  const format::RankPlan &rank);

  /// As the field `placement` of `plan --json`.
  void print(llvm::json::OStream &json) const;
  /// A few indented lines.
  void print(llvm::raw_ostream &stream) const;

  struct Group {
    /// Of the first buffer that it writes.
    std::string node;
    std::vector<format::TileShare> shares;
    int64_t trafficBytes, remoteBytes;
  };

  format::CudaTarget target;
  std::vector<format::Buffer> buffers;
  std::vector<Group> groups;
  /// For each device, with the whole pages of the arena and the constants.
  std::vector<int64_t> memoryBytes;
  /// For each device, over all groups.
  std::vector<int64_t> rows;
  int64_t remoteBytes = 0;
};

} // namespace dagplan
