#pragma once

#include "dagplan/Solvers/Placement/Evaluate.h"

namespace dagplan::placement {

/// All that an evaluation depends on.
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
  /// What it changes, in words.
  std::string change;
  Setup setup;
  /// Evaluated, not estimated.
  double accuracy = 0, imbalance = 0;
};

struct Advice {
  /// Why the accuracy is low or the load uneven, in words.
  std::vector<std::string> causes;
  /// Those that do better, the best first.
  std::vector<Remedy> remedies;
};

/// `evaluation` is that of `setup`. Both lists are empty if it is good.
Advice advise(const Setup &setup, const Evaluation &evaluation);

/// The least number of indices, of `indexBytes` each, that fill whole pages.
int64_t indicesFillingPages(int64_t indexBytes, int64_t pageBytes);

} // namespace dagplan::placement
