#pragma once

#include "dagplan/Solvers/Placement/Advice.h"

#include <map>

namespace dagplan {

/// As typed. Numbers stay text here, so that one parser names all their faults.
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
  /// Indices with their positions.
  std::vector<std::pair<std::vector<int64_t>, int64_t>> owners;
  std::optional<placement::Move> move;
  /// The tensor was allocated, and gave back all that was written to it.
  bool wasAllocated = false;
};

PlaceReport place(const PlaceOptions &options);

std::string placeJson(const PlaceReport &report, int64_t runsShown);
std::string placeText(const PlaceReport &report, int64_t runsShown);

} // namespace dagplan
