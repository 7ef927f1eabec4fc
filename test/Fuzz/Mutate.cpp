// A mutator that knows the tokens of JSON and MLIR, so that most of its inputs
// get past the parser.

#include "Fuzz.h"

#include <array>
#include <random>
#include <vector>

namespace dagplan::fuzz {
namespace {

struct Token {
  std::string_view text;
  /// The kind is '0' for a number, 'a' for a word, or else the first character.
  char kind;
  /// This names the field that the token is, or that it lies in.
  std::string_view key;
};

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isInWord(char c) { return std::isalpha(uint8_t(c)) || c == '_'; }

std::vector<Token> tokensOf(std::string_view text) {
  std::vector<Token> tokens, open;
  std::string_view key;
  for (size_t at = 0, end = 1; at < text.size(); at = end++) {
    char first = text[at];
    auto extend = [&](auto belongs) {
      while (end < text.size() && belongs(text[end]))
        ++end;
      return text.substr(at, end - at);
    };
    if (isDigit(first) || first == '-') {
      tokens.push_back({extend(isDigit), '0', key});
    } else if (isInWord(first)) {
      tokens.push_back({extend(isInWord), 'a', key});
    } else if (first == '"') {
      extend([](char c) { return c != '"' && c != '\n'; });
      std::string_view string = text.substr(at, ++end - at);
      if (end < text.size() && text[end] == ':')
        key = string;
      else
        tokens.push_back({string, first, key});
    } else if (std::string_view("([{<").find(first) != std::string::npos) {
      open.push_back({text.substr(at), first, key});
    } else if (std::string_view(")]}>").find(first) != std::string::npos &&
               !open.empty()) {
      Token &group = tokens.emplace_back(open.back());
      group.text = {group.text.begin(), text.begin() + end};
      key = group.key;
      open.pop_back();
    }
  }
  return tokens;
}

/// Picks a number near zero, near the old value, or near a power of two.
std::string awkwardNumber(std::string_view old, std::mt19937 &random) {
  constexpr std::array powers{7, 8, 15, 16, 20, 24, 31, 32, 40, 48, 56, 62, 63};
  constexpr std::array extremes{"18446744073709551615",
                                "18446744073709551616",
                                "1e308",
                                "1e-320",
                                "0.5",
                                "-0.0"};
  uint64_t number = 1;
  switch (random() % 8) {
  case 0:
    return extremes[random() % extremes.size()];
  case 1:
  case 2:
  case 3:
    number <<= powers[random() % powers.size()];
    number = random() % 4 == 0 ? -number : number;
    break;
  case 4:
  case 5:
    number = std::strtoll(std::string(old).c_str(), nullptr, 10);
    break;
  default:
    number = random() % 4;
  }
  return std::to_string(int64_t(number + random() % 3 - 1));
}

std::string replaced(std::string_view text, std::string_view part,
                     std::string_view by) {
  return std::string(text).replace(part.data() - text.data(), part.size(), by);
}

/// A shape or a name often has to change everywhere at once.
std::string replacedAll(std::string_view text, const std::vector<Token> &tokens,
                        const Token &like, std::string_view by) {
  std::string result;
  auto done = text.begin();
  for (const Token &token : tokens)
    if (token.text == like.text) {
      result.append(done, token.text.begin()).append(by);
      done = token.text.end();
    }
  return result.append(done, text.end());
}

/// An element goes with the comma and key before it, or else the comma after
/// it.
std::string_view elementOf(std::string_view text, const Token &token) {
  size_t start = token.text.data() - text.data();
  size_t end = start + token.text.size();
  size_t before = text.substr(0, start).find_last_of(",([{<");
  if (before == std::string_view::npos)
    return token.text;
  if (text[before] == ',')
    return text.substr(before, end - before);
  return text.substr(before + 1,
                     end - before - 1 + text.substr(end).starts_with(','));
}

} // namespace

std::string mutateToken(std::string_view text, uint32_t seed) {
  std::mt19937 random(seed);
  std::vector<Token> tokens = tokensOf(text);
  if (tokens.empty())
    return std::string(text) + "0";
  auto pick = [&] { return tokens[random() % tokens.size()]; };
  Token token = pick(), other = pick();
  unsigned choice = random() % 16;
  for (int tries = choice == 0 ? 0 : 200;
       tries > 0 && (other.key != token.key || other.text == token.text ||
                     (choice > 2 && other.kind != token.kind));
       --tries)
    other = pick();

  std::string_view element = elementOf(text, token);
  if (choice == 3 || choice == 4)
    return replaced(text, element, "");
  if (choice == 5)
    return replaced(text, element, std::string(element).append(element));
  std::string by = token.kind == '0' && choice > 5 && random() % 4 != 0
                       ? awkwardNumber(token.text, random)
                       : std::string(other.text);
  return choice > 11 ? replacedAll(text, tokens, token, by)
                     : replaced(text, token.text, by);
}

} // namespace dagplan::fuzz
