#pragma once

#include "dagplan/Runtime/Core/Rank.h"

namespace dagplan::checkpoint {

/// One of this process's ranks, with the layout that the job derived for it.
struct Member {
  runtime::Rank *rank;
  format::RankCheckpoint layout;

  int64_t number() const { return rank->plan().rank; }
};

} // namespace dagplan::checkpoint
