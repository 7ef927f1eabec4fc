// Declares what checkpoints need of the arrays that they save, whether a plan
// holds those or the program itself.

#pragma once

#include "dagplan/Format/Checkpoint.h"
#include "dagplan/Support/Array.h"

#include <map>

namespace dagplan::checkpoint {

/// The states and inputs of one rank. The methods that `runtime::Rank` has too
/// mean the same as there.
class RankArrays {
public:
  virtual ~RankArrays() = default;

  virtual ArrayView input(const std::string &name) const = 0;
  virtual bool isStateFresh(const std::string &name) const = 0;
  virtual void readState(const std::string &name, int64_t offset,
                         std::span<char> bytes) const = 0;
  /// Returns a state's bytes if they lie in the host's memory, or else null.
  virtual const char *hostBytes(const std::string &name) = 0;
  virtual void writeState(const std::string &name, int64_t offset,
                          std::span<const char> bytes) = 0;
  virtual void markStateGiven(const std::string &name) = 0;
};

/// Maps the name of an input that holds global row numbers to those numbers.
using RowNumbers = std::map<std::string, std::vector<int64_t>>;

/// One of this process's ranks.
struct LocalRank {
  RankArrays *arrays;
  int64_t number;
  format::RankCheckpoint layout;
  /// The checkpointer reads these from the inputs when the run starts.
  RowNumbers rows;
};

/// The arrays of all ranks that run in this process.
class JobArrays {
public:
  virtual ~JobArrays() = default;

  /// Returns what messages call the holder of the arrays, such as "plan".
  virtual std::string_view owner() const = 0;
  /// Returns the ranks in rising order. Their inputs need no roles yet, other
  /// than the declared ones.
  virtual std::vector<LocalRank> localRanks() = 0;
  virtual int64_t worldSize() const = 0;

  virtual int64_t stepsDone() const = 0;
  virtual void setStepsDone(int64_t steps) = 0;

  /// A restore has failed half way, so no step may use the states.
  virtual void abandon(const std::string &reason) {}
  /// This has the arguments of `RankObserver::onCheckpoint`.
  virtual void onCheckpoint(std::string_view phase, bool awaitsPeers) {}
};

} // namespace dagplan::checkpoint
