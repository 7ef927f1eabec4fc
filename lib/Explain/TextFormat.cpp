// Escapes and shortens the user's names, scales numbers to units, and aligns
// tables.

#include "TextFormat.h"

#include "dagplan/Compiler/Target/Registry.h"
#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Unicode.h"

namespace dagplan::report {
namespace {

/// Prints three significant digits, in the largest unit that leaves a digit
/// before the point.
std::string scaled(double value, double step,
                   std::initializer_list<const char *> units) {
  const char *const *unit = units.begin();
  for (; std::abs(value) >= step && unit + 1 != units.end(); ++unit)
    value /= step;
  int digits = std::abs(value) >= 100 ? 0 : std::abs(value) >= 10 ? 1 : 2;
  if (unit == units.begin() && value == std::floor(value))
    digits = 0;
  std::string text;
  llvm::raw_string_ostream(text)
      << llvm::format("%.*f %s", digits, value, *unit);
  return text;
}

/// Removes the first character of `rest`, and returns it, escaped if need be.
std::string takeCharacter(llvm::StringRef &rest) {
  const llvm::UTF8 *next = rest.bytes_begin();
  llvm::UTF32 code = 0;
  if (llvm::convertUTF8Sequence(&next, rest.bytes_end(), &code,
                                llvm::strictConversion) != llvm::conversionOK) {
    code = *rest.bytes_begin();
    rest = rest.drop_front();
    return llvm::formatv("\\x{0:x-2}", code);
  }
  llvm::StringRef character = rest.take_front(next - rest.bytes_begin());
  rest = rest.drop_front(character.size());
  if (llvm::sys::unicode::isPrintable(int(code)) &&
      !llvm::sys::unicode::isFormatting(int(code)))
    return character.str();
  return code < 0x80 ? llvm::formatv("\\x{0:x-2}", code).str()
                     : llvm::formatv("\\u{0:x-4}", code).str();
}

size_t widthOf(llvm::StringRef cell) {
  return std::max(llvm::sys::unicode::columnWidthUTF8(cell), 0);
}

} // namespace

std::string printable(std::string_view text, size_t maxCharacters) {
  std::vector<std::string> characters;
  for (llvm::StringRef rest = text; !rest.empty();)
    characters.push_back(takeCharacter(rest));
  // The end of a path says more than its start.
  if (characters.size() > maxCharacters) {
    auto start = characters.begin() + std::ptrdiff_t(maxCharacters / 4);
    *start = "...";
    characters.erase(start + 1, start + std::ptrdiff_t(characters.size() -
                                                       maxCharacters + 3));
  }
  return llvm::join(characters, "");
}

std::string bytesText(int64_t bytes) {
  return scaled(double(bytes), 1024, {"B", "KiB", "MiB", "GiB", "TiB"});
}

std::string flopsText(int64_t flops) {
  return scaled(double(flops), 1000,
                {"flop", "kflop", "Mflop", "Gflop", "Tflop"});
}

std::string secondsText(double seconds) {
  return scaled(seconds * 1e6, 1000, {"us", "ms", "s"});
}

std::string percentText(double part, double whole) {
  return whole > 0 ? llvm::formatv("{0:P1}", part / whole).str() : "";
}

std::string nameText(const Source &source) {
  constexpr size_t maxName = 40;
  std::string id = printable(source.id, maxName);
  if (source.label.empty() || source.label == source.id)
    return id;
  return concat(printable(source.label, maxName), " (", id, ")");
}

std::string actionText(const Rank &rank, int64_t action) {
  return concat(format::actionName(rank.plan.actions[action]), " ", action,
                rank.totals.parts > 1
                    ? concat(" (part ", rank.actions[action].part, ")")
                    : "");
}

std::string linesText(std::span<const LineWork> lines,
                      const std::string &otherwise) {
  if (lines.empty())
    return printable(otherwise);
  return printable(lines.front().line) +
         (lines.size() > 1 ? concat(" and ", lines.size() - 1, " more") : "");
}

std::string targetText(const format::Plan &plan) {
  if (!plan.gpu)
    return plan.target +
           (plan.cpu.empty() ? "" : concat(" (", printable(plan.cpu), ")"));
  return concat(codegen::gpuTargetName, " (", printable(plan.gpu->arch), ", ",
                counted(format::deviceCount(*plan.gpu), "GPU"), " a rank)");
}

std::string checkpointText(const format::Plan &plan) {
  if (!plan.checkpoint)
    return "it has no checkpoint layout";
  if (plan.checkpoint->layout)
    return "it can be checkpointed";
  std::string text = "it cannot be checkpointed:";
  for (const auto &[cause, message] : plan.checkpoint->reasons)
    text += concat("\n  ", printable(cause), ": ", printable(message, 400));
  return text;
}

std::string Table::print(std::string_view title, size_t total) const {
  if (rows.empty())
    return "";
  std::vector<std::string> lines(rows.size() + 1);
  for (auto [column, marked] : llvm::enumerate(headings)) {
    llvm::StringRef heading = marked;
    bool alignsRight = heading.consume_front(">");
    std::vector<llvm::StringRef> cells{heading};
    size_t width = 0;
    for (const std::vector<std::string> &row : rows)
      width = std::max(width, widthOf(cells.emplace_back(row[column])));
    if (width == 0)
      continue;
    width = std::max(width, heading.size());
    for (auto [line, cell] : llvm::zip(lines, cells)) {
      std::string padding(width - widthOf(cell), ' ');
      line += alignsRight ? concat("  ", padding, cell)
                          : concat("  ", cell, padding);
    }
  }
  std::string text = concat("\n", title, "\n");
  for (llvm::StringRef line : lines)
    text += concat(line.rtrim(), "\n");
  if (total > rows.size())
    text += concat("  and ", total - rows.size(), " more\n");
  return text;
}

} // namespace dagplan::report
