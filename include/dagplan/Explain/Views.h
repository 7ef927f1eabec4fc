#pragma once

#include "dagplan/Explain/Report.h"

/// The forms of a report. In each, whatever came from the user stays text.
namespace dagplan::report {

/// Each list has at most `top` rows.
std::string printSummary(const Report &report, const Shown &ranks, size_t top);
/// `query` is an id, a label or a source line. Throws an Error if none fits.
std::string printNodes(const Report &report, const Shown &ranks,
                       const std::string &query, size_t top);
std::string printDiff(const Report &before, const Report &after, size_t top);

std::string printDot(const Report &report, const Shown &ranks);
std::string printHtml(const Report &report, const Shown &ranks);
/// The data of the page.
std::string printJson(const Report &report, const Shown &ranks);

} // namespace dagplan::report
