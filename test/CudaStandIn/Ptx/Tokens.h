// The lexer for PTX, and a cursor with which parsers walk its tokens.

#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace standin {

/// A word, with any dots in it, a string, or one punctuation mark.
struct Token {
  std::string_view text;
  int line;
};

/// The last token is empty. The others point into `text`.
std::vector<Token> tokenize(std::string_view text);

class Cursor {
public:
  explicit Cursor(const Token *token) : token(token) {}

  std::string_view peek(int ahead = 0) const { return token[ahead].text; }
  int line() const { return token->line; }
  std::string_view next();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  /// Reads the bits of an integer, or of a float that is written as 0f... or
  /// 0d...
  uint64_t number();
  bool atNumber() const;
  void skipPast(std::string_view text);

  /// Skips past the brace that closes the next opening one.
  void skipBraces();

private:
  const Token *token;
};

} // namespace standin
