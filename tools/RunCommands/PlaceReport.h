// Declares the options and the result of `dagplan place`.

#pragma once

#include "dagplan/Solvers/Placement/Advice.h"

#include <map>

namespace dagplan {

/// The numbers are kept as the user typed them, so that one parser reports all
/// errors in them.
struct PlaceOptions {
  std::string shape, grid, spec, itemBytes, pageBytes = "0";
  std::optional<std::string> places, moveTo;
  std::vector<std::string> owners;
  std::optional<int64_t> runsShown;
  bool allocate = false, json = false;
};

struct PlaceReport {
  placement::Setup setup;
  placement::Partition partition;
  placement::Evaluation evaluation;
  placement::Advice advice;
  std::vector<int64_t> places;
  std::map<int64_t, int64_t> bytesPerPlace;
  /// Each pair is an element's index and the grid position that owns it.
  std::vector<std::pair<std::vector<int64_t>, int64_t>> owners;
  std::optional<placement::Move> move;
  /// The tensor was allocated, and all that was written to it was read back.
  bool wasAllocated = false;
};

PlaceReport place(const PlaceOptions &options);

std::string placeJson(const PlaceReport &report, int64_t runsShown);
std::string placeText(const PlaceReport &report, int64_t runsShown);

} // namespace dagplan
