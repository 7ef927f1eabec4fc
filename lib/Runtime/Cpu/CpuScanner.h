// Scans a CPU rank's results. Reading a large result from memory again would
// slow a stencil by a fifth, so each tile's part is scanned while it is cached.

#pragma once

#include "CpuMemory.h"
#include "Runtime/Core/ResultScanner.h"
#include "Runtime/Core/UpdateGeometry.h"
#include "Runtime/Core/Workers.h"

#include <atomic>
#include <deque>

namespace dagplan::runtime {

/// Scans what each tile of a group has written to one result.
class TileScan {
public:
  TileScan(const format::Buffer &buffer, const Address &address,
           const format::Footprint &footprint, int64_t tiles, CheckMode mode,
           std::atomic<bool> &found);

  /// Any thread may call this, once it has run all launches of the tile.
  void run(int64_t tile, int64_t step) const;

private:
  int64_t startOf(int64_t tile) const;

  const Address *address;
  format::Footprint footprint;
  int64_t tiles, itemBytes, blockElements;
  BitTest test;
  std::atomic<bool> *found;
};

/// Keeps the rows of a state that one update overwrites, and scans the new
/// ones.
class UpdateLog {
public:
  /// `found` is null if the new rows need no scan.
  UpdateLog(const format::RankPlan &plan, const format::Update &update,
            CheckMode mode, std::atomic<bool> *found);

  /// This must come right before `rows` are written to `array` from `start` on.
  void record(const char *array, const char *rows, int64_t start);
  void undo(std::span<char> array) const;

  const format::Update &update() const { return geometry.update; }

private:
  int64_t offsetOf(int64_t block) const {
    return (block * geometry.extent + firstRow) * geometry.rowBytes;
  }

  UpdateGeometry geometry;
  std::optional<BitTest> test;
  std::atomic<bool> *found;
  std::vector<char> oldRows;
  int64_t firstRow = 0;
};

class CpuScanner final : public ResultScanner {
public:
  CpuScanner(const format::RankPlan &plan, const CpuMemory &memory,
             const Workers &workers, CheckMode mode);

  /// The tasks of the plan's actions must run what these two return. An update
  /// of anything but an input has no log.
  std::span<const TileScan> scansOf(const format::Group &group) {
    return tileScans[&group];
  }
  UpdateLog *logOf(const format::Update &update);

  void scanStep(int64_t step, std::vector<bool> &found) override;
  bool holds(format::BufferId id, int64_t step, CheckMode forbids) override;
  void undoUpdates(format::BufferId id, std::span<char> bytes) override;

private:
  struct Watched {
    /// Whether the step's own tasks scan the buffer, and set `found`.
    bool isScannedInStep = false;
    std::atomic<bool> found = false;
  };

  void addTileScans();

  const format::RankPlan &plan;
  const CpuMemory &memory;
  const Workers &workers;
  CheckMode mode;
  std::map<format::BufferId, Watched> watched;
  std::map<const format::Group *, std::vector<TileScan>> tileScans;
  /// These are in the order of the actions.
  std::deque<UpdateLog> logs;
};

} // namespace dagplan::runtime
