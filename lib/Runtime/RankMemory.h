#pragma once

#include "Pages.h"
#include "dagplan/PlanFormat/Plan.h"

#include <array>
#include <filesystem>

namespace dagplan::runtime {

/// Where a buffer is in even and in odd steps. The two differ for the buffers
/// of a state that trade places.
struct Address {
  std::array<char *, 2> byParity{};

  char *at(int64_t step) const { return byParity[step & 1]; }
};

/// All memory of one rank but tile scratch, with its constants loaded.
class RankMemory {
public:
  RankMemory(const format::RankPlan &plan, const std::filesystem::path &folder);

  /// Not for Tile buffers.
  Address operator[](format::BufferId id) const { return addresses[id]; }
  void setStep(int64_t step) { *stepNumber = step; }

private:
  void tradeStates(const format::RankPlan &plan);

  Pages pages;
  std::vector<Address> addresses;
  int64_t *stepNumber = nullptr;
};

} // namespace dagplan::runtime
