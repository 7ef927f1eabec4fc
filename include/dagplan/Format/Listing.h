#pragma once

#include "dagplan/Format/Plan.h"

#include <ostream>

namespace dagplan::format {

/// The text of `dagplan show`, whose lines users check in their own tests: they
/// may gain words at their ends, and nothing else. It has no hashes or offsets.
void printListing(std::ostream &stream, const Plan &plan);

} // namespace dagplan::format
