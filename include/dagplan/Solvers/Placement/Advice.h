// Explains why a spec places a tensor badly, and proposes specs that do better.

#pragma once

#include "dagplan/Format/Placement/Evaluate.h"

namespace dagplan::placement {

/// Holds all that an evaluation depends on.
struct Setup {
  std::vector<int64_t> shape, grid;
  Spec spec;
  int64_t itemBytes = 1, pageBytes = defaultPageBytes;

  Evaluation evaluate() const {
    return placement::evaluate(Partition::fromSpec(shape, grid, spec),
                               itemBytes, pageBytes);
  }
};

struct Remedy {
  /// Says in words what the remedy changes.
  std::string change;
  Setup setup;
  /// These come from an exact evaluation.
  double accuracy = 0, imbalance = 0;
};

struct Advice {
  /// Each says in words why the accuracy is low or the load uneven.
  std::vector<std::string> causes;
  /// The best remedy comes first.
  std::vector<Remedy> remedies;
};

/// `evaluation` is that of `setup`. Both lists are empty if it is good.
Advice advise(const Setup &setup, const Evaluation &evaluation);

/// Returns the fewest indices, of `indexBytes` each, that fill whole pages.
int64_t indicesFillingPages(int64_t indexBytes, int64_t pageBytes);

} // namespace dagplan::placement
