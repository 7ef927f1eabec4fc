// A rank's constants in memory, shared with the other plans of the process.

#pragma once

#include "Pages.h"
#include "dagplan/Format/Plan.h"

#include <filesystem>
#include <map>

namespace dagplan::runtime {

/// A solver's compiled functions mostly hold the same mesh. With `shares`, a
/// large constant that a loaded plan has already is read from there.
class Constants {
public:
  Constants(const format::RankPlan &plan, const std::filesystem::path &folder,
            bool shares);

  /// Of a constant buffer that has elements. Nothing may write there.
  char *addressOf(const format::Buffer &buffer) const;

private:
  /// An offset in the file, and a size.
  using Extent = std::pair<int64_t, int64_t>;

  void share(const format::RankPlan &plan);

  /// The whole file, if nothing is shared.
  Pages whole;
  /// Else each constant in a block that it keeps alive.
  std::map<Extent, std::shared_ptr<char>> places;
};

} // namespace dagplan::runtime
