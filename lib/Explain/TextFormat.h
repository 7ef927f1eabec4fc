// Formats the numbers, names and tables of the text reports.

#pragma once

#include "dagplan/Explain/Report.h"
#include "dagplan/Support/Array.h"
#include "dagplan/Support/Wording.h"

namespace dagplan::report {

/// Escapes, as in `\x1b`, each character that could control a terminal, break a
/// line or reorder its neighbours. It leaves out the middle of a long text.
std::string printable(std::string_view text, size_t maxCharacters = 100);

std::string bytesText(int64_t bytes);
std::string flopsText(int64_t flops);
std::string secondsText(double seconds);
std::string percentText(double part, double whole);

/// These return escaped texts such as "flux (n12)" and "group 3 (part 1)".
std::string nameText(const Source &source);
std::string actionText(const Rank &rank, int64_t action);
/// Names the first source line, and says how many more there are.
std::string linesText(std::span<const LineWork> lines,
                      const std::string &otherwise);
/// Returns a text such as "cpu (znver3)".
std::string targetText(const format::Plan &plan);
std::string checkpointText(const format::Plan &plan);

/// Aligns columns of escaped cells. A column with only empty cells is left out.
class Table {
public:
  /// A heading that starts with '>' is aligned right.
  explicit Table(std::vector<std::string> headings)
      : headings(std::move(headings)) {}

  void add(std::vector<std::string> row) { rows.push_back(std::move(row)); }
  /// Prints nothing without rows. A last line counts the rest of `total` rows.
  std::string print(std::string_view title, size_t total = 0) const;

private:
  std::vector<std::string> headings;
  std::vector<std::vector<std::string>> rows;
};

} // namespace dagplan::report
