// Prints a report as text, as a drawing, as a page or as JSON. Each view
// escapes the names that came from the user.

#pragma once

#include "dagplan/Explain/Report.h"

namespace dagplan::report {

/// Each list has at most `top` rows.
std::string printSummary(const Report &report, const ShownRanks &ranks,
                         size_t top);
/// `query` is an id, a label or a source line. Throws an Error if none fits.
std::string printNodes(const Report &report, const ShownRanks &ranks,
                       const std::string &query, size_t top);
std::string printDiff(const Report &before, const Report &after, size_t top);

/// A page or a drawing of more ranks than this would be unreadable.
constexpr size_t maxDrawnRanks = 16;

std::string printDot(const Report &report, const ShownRanks &ranks);
std::string printHtml(const Report &report, const ShownRanks &ranks);
/// Prints the same data that the page holds.
std::string printJson(const Report &report, const ShownRanks &ranks);

} // namespace dagplan::report
