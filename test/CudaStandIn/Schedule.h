#pragma once

#include "Ptx/Footprint.h"

#include <functional>
#include <map>
#include <memory>
#include <random>
#include <string>

namespace standin {

/// A launch, a copy, or with no `run` just a point to wait for.
struct Operation {
  std::string name;
  std::function<Footprint()> run;
};

/// For each chain of work, how many of its items are known to have ended.
using Progress = std::map<uint64_t, uint64_t>;

struct Work;
using WorkList = std::vector<std::shared_ptr<Work>>;

struct Work {
  bool isCoveredBy(const Progress &progress) const;

  Operation operation;
  int device;
  WorkList dependencies;
  uint64_t chain, position;
  /// What is sure to have ended when this has.
  Progress progress;
  bool isDone = false, wasPolled = false;
  /// How many items ran before it.
  uint64_t time = 0;
  Footprint footprint;
};

/// Runs work only when the host waits for it, in a random order that respects
/// the dependencies, and compares the footprints of items that have no order.
class Schedule {
public:
  /// The item must depend, perhaps indirectly, on the last one of its chain.
  std::shared_ptr<Work> submit(Operation operation, int device, uint64_t chain,
                               WorkList dependencies);
  void wait(const WorkList &works);
  /// Says no the first time that it is asked about an item.
  bool poll(const WorkList &works);
  void waitForDevice(int device);
  /// Runs what has been submitted, without the host knowing.
  void runAhead();

private:
  void runWithDependencies(const WorkList &works);
  void run(const std::shared_ptr<Work> &work);

  Progress submitted, seenByHost;
  /// All that the host has not seen end, or that unfinished work may race with.
  WorkList open;
  uint64_t time = 0;
};

} // namespace standin
