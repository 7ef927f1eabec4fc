// Ranks candidate names by their edit distance from a wrong one.

#include "dagplan/Support/Spelling.h"

#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <numeric>

namespace dagplan {
namespace {

/// Bounds the work for each candidate, of which there may be millions.
constexpr size_t maxLength = 100;

bool same(unsigned char a, unsigned char b) {
  return std::tolower(a) == std::tolower(b);
}

/// Counts insertions, deletions, replacements and swaps of neighbours, ignoring
/// case. A count above `limit` may stand for a larger one.
size_t countEdits(std::string_view a, std::string_view b, size_t limit) {
  std::array<std::array<uint8_t, maxLength + 1>, 3> rows{};
  std::iota(rows[0].begin(), rows[0].end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    auto &row = rows[i % 3], &above = rows[(i + 2) % 3];
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      int cost = std::min({above[j] + 1, row[j - 1] + 1,
                           above[j - 1] + (same(a[i - 1], b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) &&
          same(a[i - 2], b[j - 1]))
        cost = std::min(cost, rows[(i + 1) % 3][j - 2] + 1);
      row[j] = cost;
    }
    if (*std::min_element(row.begin(), row.begin() + b.size() + 1) > limit)
      return limit + 1;
  }
  return rows[a.size() % 3][b.size()];
}

/// Allows edits to a third of the name, but never to all of it. Dashes do not
/// count, because every option has them.
size_t allowedEdits(std::string_view name) {
  size_t letters = name.size() - std::ranges::count(name, '-');
  return letters < 2 ? 0 : std::clamp<size_t>(letters / 3, 1, 3);
}

} // namespace

Spelling::Spelling(std::string_view name)
    : name(name), edits(allowedEdits(name)) {}

void Spelling::consider(std::string_view candidate) {
  if (candidate == name || std::max(name.size(), candidate.size()) > maxLength)
    return;
  size_t count = countEdits(name, candidate, edits);
  // An abbreviation counts as the worst misspelling.
  if (name.size() >= 4 && candidate.starts_with(name))
    count = std::min(count, allowedEdits(name));
  if (count < edits ||
      (count == edits && (closest.empty() || candidate < closest))) {
    closest = candidate;
    edits = count;
  }
}

std::string Spelling::didYouMean() const {
  return closest.empty() ? "" : concat("; did you mean '", closest, "'?");
}

std::string Spelling::didYouMeanItBy() const {
  return closest.empty() ? "" : concat("; did you mean it by '", closest, "'?");
}

} // namespace dagplan
