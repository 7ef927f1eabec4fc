#include "dagplan/Format/RankMap/Wire.h"

#include <charconv>
#include <cmath>

namespace dagplan::wire {
namespace {

std::string toChars(auto... arguments) {
  std::array<char, 32> text{};
  return {text.data(),
          std::to_chars(text.begin(), text.end(), arguments...).ptr};
}

template <typename Bits, typename Float>
std::string printWithBits(Float value) {
  if (!std::isfinite(value))
    return concat("\"0x", toChars(std::bit_cast<Bits>(value), 16), "\"");
  std::string text = toChars(static_cast<double>(value));
  // Readers take "-0" for the integer 0.
  return text == "-0" ? "-0.0" : text;
}

template <typename Bits, typename Float>
void parseWithBits(const JsonField &field, Float &value) {
  if (!field.isText()) {
    if (std::abs(field.number()) > std::numeric_limits<Float>::max())
      field.refuse("the number is too large");
    value = static_cast<Float>(field.number());
    return;
  }
  std::string text = field.text();
  const char *end = text.data() + text.size();
  Bits bits = 0;
  if (text.size() != 2 + 2 * sizeof bits || !text.starts_with("0x") ||
      std::from_chars(text.data() + 2, end, bits, 16).ptr != end)
    field.refuse("expected a number, or its bits in hexadecimal");
  value = std::bit_cast<Float>(bits);
}

} // namespace

std::string printFloat(double value) { return printWithBits<uint64_t>(value); }
std::string printFloat(float value) { return printWithBits<uint32_t>(value); }

void parseFloat(const JsonField &field, double &value) {
  parseWithBits<uint64_t>(field, value);
}

void parseFloat(const JsonField &field, float &value) {
  parseWithBits<uint32_t>(field, value);
}

std::string printRuns(std::span<const RankRun> runs) {
  std::string text = "[";
  for (const auto &[range, id] : runs)
    text += concat(text.size() > 1 ? "," : "", R"({"start":)", range.start,
                   R"(,"end":)", range.end, R"(,"id":)", id, "}");
  return text + "]";
}

std::vector<RankRun> parseRuns(const JsonField &field, size_t tableSize,
                               std::optional<uint64_t> ranks) {
  std::vector<RankRun> runs;
  uint64_t done = 0;
  for (const JsonField &entry : field.elements()) {
    RankRun run{
        {parse<uint64_t>(entry["start"]), parse<uint64_t>(entry["end"])},
        parse<uint32_t>(entry["id"])};
    auto [start, end] = run.range;
    if (start < done)
      entry["start"].refuse(
          concat("it is ", start, ", and the span before ends at ", done));
    if (ranks && start > done)
      entry["start"].refuse(concat("there is a gap at rank ", done));
    if (end <= start)
      entry["end"].refuse(concat("the span ", start, "..", end, " is empty"));
    if (ranks && end > *ranks)
      entry["end"].refuse(
          concat("it is ", end, ", and there are ", *ranks, " ranks"));
    if (run.id >= tableSize)
      entry["id"].refuse(concat("it is ", run.id, ", and the table has ",
                                tableSize, " entries"));
    done = end;
    runs.push_back(run);
  }
  if (ranks && done < *ranks)
    field.refuse(concat("there is a gap at rank ", done));
  return runs;
}

GridShape parseShape(const JsonField &field) {
  auto shape = parse<GridShape>(field);
  try {
    countRanks(shape);
  } catch (const Error &error) {
    field.refuse(error.what());
  }
  return shape;
}

} // namespace dagplan::wire
