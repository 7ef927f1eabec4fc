#pragma once

#include "dagplan/Format/Plan.h"

#include <functional>

namespace dagplan::format {

/// Lists an action's reads and writes in order. `launch` is 0 outside a group.
using AccessVisitor =
    std::function<void(BufferId id, bool writes, int64_t launch)>;
void forEachAccess(const RankPlan &rank, const Action &action,
                   const AccessVisitor &visit);

} // namespace dagplan::format
