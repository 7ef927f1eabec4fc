// Parses and prints specs and lists of integers.

#include "dagplan/Format/Placement/Spec.h"

#include "dagplan/Format/Placement/Errors.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace dagplan::placement {
namespace {

struct Syntax {
  std::string_view name;
  size_t arguments;
};
/// This table is in the order of Policy.
constexpr std::array<Syntax, 4> policies{
    {{"whole", 0}, {"blocked", 1}, {"cyclic", 1}, {"block_cyclic", 2}}};

bool isNameCharacter(char c) {
  return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// Quotes the start of a user's text, so that it fits one line of a message.
std::string excerpt(std::string_view text) {
  constexpr size_t maxLength = 80;
  std::string shown(text.substr(0, maxLength));
  std::ranges::replace_if(
      shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return concat("'", shown, text.size() > maxLength ? "...'" : "'");
}

class ListParser {
public:
  ListParser(std::string_view text, std::string_view badSyntax)
      : text(text), rest(text), badSyntax(badSyntax) {}

  Spec spec() {
    return list([this] { return entry(); });
  }
  std::vector<int64_t> integers() {
    return list([this] { return number("size overflow"); });
  }

private:
  template <typename Parse>
  std::vector<std::invoke_result_t<Parse>> list(Parse parse) {
    std::vector<std::invoke_result_t<Parse>> items{parse()};
    while (take(','))
      items.push_back(parse());
    if (!rest.empty())
      expected("a comma");
    return items;
  }

  [[noreturn]] void expected(std::string_view what) const {
    refuse(badSyntax, "expected ", what, " at character ",
           text.size() - rest.size() + 1, " of ", excerpt(text));
  }

  void skipSpaces() {
    rest.remove_prefix(
        std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
  }

  bool take(char c) {
    skipSpaces();
    bool isNext = rest.starts_with(c);
    rest.remove_prefix(isNext ? 1 : 0);
    return isNext;
  }

  int64_t number(std::string_view causeIfHuge) {
    skipSpaces();
    int64_t value = 0;
    auto [stop, error] =
        std::from_chars(rest.data(), rest.data() + rest.size(), value);
    if (error == std::errc::result_out_of_range)
      refuse(causeIfHuge, "a number in ", excerpt(text), " is above 2^63-1");
    if (error != std::errc())
      expected("a decimal number");
    rest.remove_prefix(stop - rest.data());
    return value;
  }

  Split entry() {
    skipSpaces();
    std::string_view name(rest.begin(),
                          std::ranges::find_if_not(rest, isNameCharacter));
    if (name.empty())
      expected("a policy");
    const auto *syntax = std::ranges::find(policies, name, &Syntax::name);
    if (syntax == policies.end())
      refuse("unknown policy", excerpt(name),
             " is not whole, blocked, cyclic or block_cyclic");
    rest.remove_prefix(name.size());

    Split split{static_cast<Policy>(syntax - policies.begin())};
    if (syntax->arguments == 0)
      return split;
    if (!take('('))
      expected("'('");
    split.axis = number("grid axis out of range");
    if (syntax->arguments == 2) {
      if (!take(','))
        expected("a comma and a block size");
      split.block = number("size overflow");
    }
    if (!take(')'))
      expected("')'");
    return split;
  }

  std::string_view text, rest, badSyntax;
};

} // namespace

int64_t Split::blockFor(int64_t extent, int64_t parts) const {
  switch (policy) {
  case Policy::Whole:
    return extent;
  case Policy::Blocked:
    return divideUp(extent, parts);
  case Policy::Cyclic:
    return 1;
  case Policy::BlockCyclic:
    break;
  }
  if (block < 1)
    refuse(block == 0 ? "zero block" : "malformed spec",
           "block_cyclic needs a block of at least 1, found ", block);
  return block;
}

Spec parseSpec(std::string_view text) {
  return ListParser(text, "malformed spec").spec();
}

std::vector<int64_t> parseIntegers(std::string_view text) {
  return text.empty() ? std::vector<int64_t>()
                      : ListParser(text, "bad argument").integers();
}

std::string printSpec(const Spec &spec) {
  std::string text;
  for (const Split &split : spec) {
    const Syntax &syntax = policies[static_cast<size_t>(split.policy)];
    text += concat(text.empty() ? "" : ",", syntax.name);
    if (syntax.arguments > 0)
      text +=
          concat("(", split.axis,
                 syntax.arguments == 2 ? concat(",", split.block) : "", ")");
  }
  return text;
}

Spec splitOnly(size_t rank, size_t dimension, Split split) {
  Spec spec(rank);
  spec[dimension] = split;
  return spec;
}

} // namespace dagplan::placement
