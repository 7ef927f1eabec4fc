// Separators, indentation, numbers and quoting for JsonWriter.

#include "dagplan/Support/Json.h"

#include <nlohmann/json.hpp>

#include <cassert>
#include <charconv>
#include <cmath>

namespace dagplan {

/// Writes what precedes the next key or value. `isNested` says that the value
/// is an object or a list.
void JsonWriter::separate(bool isNested) {
  if (std::exchange(followsKey, false) || depth == 0)
    return;
  bool needsComma = !std::exchange(isFirst, false);
  if (needsComma)
    text += ',';
  if (style == JsonStyle::Indented)
    text.append(1, '\n').append(depth, ' ');
  else if (style == JsonStyle::Spaced && isNested)
    text.append(1, '\n').append(listDepth, ' ');
  else if (style == JsonStyle::Spaced && needsComma)
    text += ' ';
}

void JsonWriter::open(char bracket) {
  separate(true);
  text += bracket;
  ++depth;
  listDepth += bracket == '[' ? 1 : 0;
  isFirst = true;
}

void JsonWriter::close(char bracket) {
  assert(!followsKey && "a key has no value");
  --depth;
  listDepth -= bracket == ']' ? 1 : 0;
  if (!std::exchange(isFirst, false) && style == JsonStyle::Indented)
    text.append(1, '\n').append(depth, ' ');
  text += bracket;
}

JsonWriter &JsonWriter::key(std::string_view name) {
  assert(depth > listDepth && !followsKey && "a key is out of place");
  string(name);
  text += style == JsonStyle::Compact ? ":" : ": ";
  followsKey = true;
  return *this;
}

void JsonWriter::raw(std::string_view json) {
  separate(false);
  text += json;
}

void JsonWriter::number(double item) {
  if (!std::isfinite(item))
    return null();
  std::array<char, 32> digits{};
  std::string_view shortest(
      digits.data(), std::to_chars(digits.begin(), digits.end(), item).ptr);
  // Readers would take "-0" for the integer 0.
  raw(shortest == "-0" ? "-0.0" : shortest);
}

void JsonWriter::string(std::string_view item) {
  auto isPlain = [](char c) {
    return c >= ' ' && c <= '~' && c != '"' && c != '\\';
  };
  // Nearly all strings of a plan need no escapes, and copying them is several
  // times faster than the library's general path.
  if (!std::ranges::all_of(item, isPlain))
    return raw(nlohmann::json(item).dump(
        -1, ' ', false, nlohmann::json::error_handler_t::replace));
  separate(false);
  text.append(1, '"').append(item).append(1, '"');
}

std::string JsonWriter::take() {
  assert(depth == 0 && "an object or a list is still open");
  return std::move(text);
}

void writeJson(JsonWriter &json, DType dtype) { json.value(dtypeName(dtype)); }
void writeJson(JsonWriter &json, const RawJson &raw) { json.raw(raw.text); }

} // namespace dagplan
