#pragma once

#include "dagplan/PlanFormat/Plan.h"
#include "dagplan/Runtime/Profile.h"
#include "dagplan/Support/Array.h"

namespace dagplan::runtime {

/// One rank of a Job, as its user sees it.
class Rank {
public:
  virtual ~Rank() = default;

  virtual const format::RankPlan &plan() const = 0;

  /// Copies `array` for the next step and those after it, or throws an Error if
  /// its name, shape or dtype is wrong. A stream is given whole, and step i of
  /// the job reads its row i. Setting a state overwrites its last output.
  virtual void setInput(const std::string &name, const ArrayView &array) = 0;

  /// The last step's result, which lasts until the next step or `setInput`.
  virtual ArrayView output(const std::string &name) const = 0;

  /// One entry for each action. The times are 0 unless the job profiles.
  virtual std::vector<ActionProfile> profile() const = 0;
  virtual const Traffic &traffic() const = 0;
};

} // namespace dagplan::runtime
