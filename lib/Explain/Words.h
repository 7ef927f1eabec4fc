#pragma once

#include "dagplan/Explain/Report.h"

/// How reports write numbers, names and tables.
namespace dagplan::report {

/// With escapes such as `\x1b` for all that could steer a terminal, break a
/// line or reorder its neighbours, and with the middle left out of a long text.
std::string printable(std::string_view text, size_t maxCharacters = 100);

std::string bytesText(int64_t bytes);
std::string flopsText(int64_t flops);
std::string secondsText(double seconds);
std::string percentText(double part, double whole);
/// Such as "1 group" or "2 groups".
std::string counted(int64_t count, std::string_view noun,
                    std::string_view plural = "");
std::string typeText(DType dtype, std::span<const int64_t> shape);

/// These are printable: "flux (n12)", and "group 3 (part 1)".
std::string nameText(const Source &source);
std::string actionText(const Rank &rank, int64_t action);
/// The first line, and how many more there are.
std::string linesText(std::span<const LineWork> lines,
                      const std::string &otherwise);
/// Such as "cpu (znver3)".
std::string targetText(const format::Plan &plan);
std::string checkpointText(const format::Plan &plan);

/// Aligned columns of printable cells. One without a cell is left out.
class Table {
public:
  /// A heading that starts with '>' is aligned right.
  explicit Table(std::vector<std::string> headings)
      : headings(std::move(headings)) {}

  void add(std::vector<std::string> row) { rows.push_back(std::move(row)); }
  /// Nothing if it has no rows. It says how many of `total` it leaves out.
  std::string print(std::string_view title, size_t total = 0) const;

private:
  std::vector<std::string> headings;
  std::vector<std::vector<std::string>> rows;
};

} // namespace dagplan::report
