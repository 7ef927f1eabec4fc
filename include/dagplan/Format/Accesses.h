// Lists the buffers that an action reads and writes.

#pragma once

#include "dagplan/Format/Plan.h"

#include <functional>

namespace dagplan::format {

/// The visitor gets the accesses in order. `launch` is 0 outside a group.
using AccessVisitor =
    std::function<void(BufferId id, bool writes, int64_t launch)>;
void forEachAccess(const RankPlan &rank, const Action &action,
                   const AccessVisitor &visit);

} // namespace dagplan::format
