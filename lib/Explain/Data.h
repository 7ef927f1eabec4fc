#pragma once

#include "dagplan/Explain/Report.h"

/// A report as JSON, in pieces that the page unpacks when it needs them.
namespace dagplan::report {

std::string jobData(const Report &report, const Shown &ranks);
std::string rankData(const Rank &rank);
/// Column by column, which is small and compresses well.
std::string nodeData(const Rank &rank);

} // namespace dagplan::report
