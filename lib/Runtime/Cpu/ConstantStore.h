// Holds a rank's constants in memory, and can share them with the other plans
// of the process.

#pragma once

#include "BufferRegions.h"

#include <filesystem>
#include <map>

namespace dagplan::runtime {

/// A solver's compiled functions mostly hold the same mesh. With `shares`, a
/// large constant that another loaded plan already has is not stored again.
class ConstantStore {
public:
  ConstantStore(const format::RankPlan &plan,
                const std::filesystem::path &folder, bool shares,
                Workers &workers, const BufferRegions &regions);

  /// The buffer must be a constant that is not empty. Nothing may write to it.
  char *addressOf(const format::Buffer &buffer) const;

private:
  /// An offset in the file, and a size.
  using Extent = std::pair<int64_t, int64_t>;

  void share(const format::RankPlan &plan, Workers &workers,
             const BufferRegions &regions);

  /// Without sharing, this holds the whole file.
  MappedMemory whole;
  /// With sharing, each constant has a pointer that keeps its block alive.
  std::map<Extent, std::shared_ptr<char>> places;
};

} // namespace dagplan::runtime
