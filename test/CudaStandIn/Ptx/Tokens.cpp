// Splits PTX text into tokens, and reads its forms of numbers.

#include "Tokens.h"

#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <cctype>
#include <charconv>

using dagplan::fail;

namespace standin {

static bool isWordCharacter(unsigned char c) {
  return std::isalnum(c) || c == '_' || c == '$' || c == '%' || c == '.';
}

static size_t lengthThrough(std::string_view text, std::string_view closing) {
  size_t found = text.find(closing, 1);
  return found == text.npos ? text.size() : found + closing.size();
}

static size_t wordLength(std::string_view text) {
  size_t length = 0;
  while (length < text.size()) {
    if (isWordCharacter(text[length]))
      ++length;
    else if (text.substr(length).starts_with("::"))
      length += 2;
    else
      break;
  }
  return length;
}

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  int line = 1;
  while (!text.empty()) {
    size_t length = 1;
    if (text.starts_with("//")) {
      length = lengthThrough(text, "\n");
    } else if (text.starts_with("/*")) {
      length = lengthThrough(text, "*/");
    } else if (!std::isspace(static_cast<unsigned char>(text[0]))) {
      length = text[0] == '"' ? lengthThrough(text, "\"")
                              : std::max<size_t>(wordLength(text), 1);
      tokens.push_back({text.substr(0, length), line});
    }
    line += std::count(text.begin(), text.begin() + length, '\n');
    text.remove_prefix(length);
  }
  tokens.push_back({"", line});
  return tokens;
}

std::string_view Cursor::next() {
  if (peek().empty())
    fail("the PTX ends too early");
  return token++->text;
}

bool Cursor::accept(std::string_view text) {
  if (peek() != text)
    return false;
  ++token;
  return true;
}

void Cursor::expect(std::string_view text) {
  if (!accept(text))
    fail("expected '", text, "' but found '", peek(), "'");
}

bool Cursor::atNumber() const {
  return peek() == "-" || (!peek().empty() && std::isdigit(peek()[0]));
}

uint64_t Cursor::number() {
  bool negative = accept("-");
  std::string_view word = next(), digits = word;
  int base = 10;
  if (digits.ends_with('U'))
    digits.remove_suffix(1);
  if (digits.size() > 1 && digits[0] == '0') {
    bool isHex = std::string_view("xXfFdD").find(digits[1]) != digits.npos;
    base = isHex ? 16 : 8;
    digits.remove_prefix(isHex ? 2 : 1);
  }
  uint64_t value = 0;
  auto [end, error] =
      std::from_chars(digits.begin(), digits.end(), value, base);
  if (error != std::errc() || end != digits.end())
    fail("unknown number '", word, "'");
  return negative ? -value : value;
}

void Cursor::skipPast(std::string_view text) {
  while (next() != text) {
  }
}

void Cursor::skipBraces() {
  skipPast("{");
  for (int depth = 1; depth > 0;) {
    std::string_view text = next();
    depth += (text == "{") - (text == "}");
  }
}

} // namespace standin
