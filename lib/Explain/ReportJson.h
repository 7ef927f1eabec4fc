// Writes a report as JSON, in sections that the page unpacks when it needs
// them.

#pragma once

#include "dagplan/Explain/Report.h"

namespace dagplan::report {

std::string jobJson(const Report &report, const ShownRanks &ranks);
std::string rankJson(const Rank &rank);
/// Writes the nodes column by column, which is small and compresses well.
std::string nodesJson(const Rank &rank);

} // namespace dagplan::report
