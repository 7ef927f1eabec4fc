// The text of `dagplan show`.

#pragma once

#include "dagplan/Format/Plan.h"

#include <ostream>

namespace dagplan::format {

/// Users check these lines in their own tests, so a line may gain words at its
/// end but must not change otherwise. No line has a hash or an offset.
void printListing(std::ostream &stream, const Plan &plan);

} // namespace dagplan::format
