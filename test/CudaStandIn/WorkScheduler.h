// Decides when the launches and copies on streams run, in orders that expose
// missing synchronisation.

#pragma once

#include "Ptx/Footprint.h"

#include <functional>
#include <map>
#include <memory>
#include <random>
#include <string>

namespace standin {

/// A launch or a copy. Without `run`, it only marks a point to wait for.
struct Operation {
  std::string name;
  std::function<Footprint()> run;
};

/// A vector clock: for each chain, the number of its items that are known to
/// have ended. A chain is the work of one stream, or of one stream of a graph.
using Progress = std::map<uint64_t, uint64_t>;

struct Work;
using WorkList = std::vector<std::shared_ptr<Work>>;

struct Work {
  bool isCoveredBy(const Progress &progress) const;

  Operation operation;
  int device;
  WorkList dependencies;
  uint64_t chain, position;
  /// The work that is certain to have ended when this item has.
  Progress progress;
  bool isDone = false, wasPolled = false;
  /// The simulated time at which it ran, in microseconds.
  uint64_t time = 0;
  Footprint footprint;
};

/// Runs work only when the host waits for it, in a random order that respects
/// the dependencies, and compares the footprints of items that have no order.
class WorkScheduler {
public:
  /// The item must depend, perhaps indirectly, on the last one of its chain.
  std::shared_ptr<Work> submit(Operation operation, int device, uint64_t chain,
                               WorkList dependencies);
  void wait(const WorkList &works);
  /// Returns false the first time that it is asked about an unfinished item, so
  /// that callers must handle work that is not ready.
  bool poll(const WorkList &works);
  void waitForDevice(int device);
  /// Runs what has been submitted, without the host knowing.
  void runAhead();

private:
  void runWithDependencies(const WorkList &works);
  void run(const std::shared_ptr<Work> &work);

  Progress submitted, seenByHost;
  /// The items that the host has not seen end, or that unfinished work may race
  /// with.
  WorkList open;
  uint64_t time = 0;
};

} // namespace standin
