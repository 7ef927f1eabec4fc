// Checks a solution of static allocation, without any of the solver's logic.

#pragma once

#include "dagplan/Format/Allocation.h"

#include <optional>
#include <span>
#include <string>

namespace dagplan::allocation {

/// Returns what is wrong with `solution`, if anything.
std::optional<std::string> check(std::span<const Request> requests,
                                 const Solution &solution);

} // namespace dagplan::allocation
