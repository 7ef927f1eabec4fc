// Builds the compact tree from the events of nlohmann's SAX parser.

#include "JsonTree.h"

#include "dagplan/Support/Fail.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

#include <nlohmann/json.hpp>

namespace dagplan::importer {
namespace {

using Kind = Json::Kind;
using llvm::StringRef;

/// These limits are checked during the parse, so that refusing a file takes
/// little memory.
constexpr size_t maxNesting = 10'000, maxNodes = 5'000'000;

std::string quoteNonFiniteTokens(StringRef text) {
  constexpr std::array<std::pair<StringRef, StringRef>, 3> tokens{
      {{"NaN", R"("nan")"},
       {"Infinity", R"("inf")"},
       {"-Infinity", R"("-inf")"}}};
  std::string quoted;
  bool inString = false;
  while (!text.empty()) {
    const auto *token = llvm::find_if(tokens, [&](const auto &candidate) {
      return !inString && text.starts_with(candidate.first);
    });
    if (token != tokens.end()) {
      quoted += token->second;
      text = text.drop_front(token->first.size());
      continue;
    }
    inString ^= text.front() == '"';
    size_t length = inString && text.front() == '\\' ? 2 : 1;
    quoted += text.take_front(length);
    text = text.substr(length);
  }
  return quoted;
}

void refuseRepeatedKeys(llvm::ArrayRef<JsonMember> members) {
  constexpr size_t maxComparedInPairs = 16;
  llvm::DenseSet<StringRef> seen;
  for (auto [position, member] : llvm::enumerate(members)) {
    StringRef name = member.key.asString();
    auto isSame = [&](const JsonMember &other) { return other.hasKey(name); };
    if (members.size() <= maxComparedInPairs
            ? llvm::none_of(members.take_front(position), isSame)
            : seen.insert(name).second)
      continue;
    std::string where = "one object";
    for (const auto &[key, value] : members)
      if (key.asString() == "id" && value.is(Kind::String))
        where = concat("node '", value.asString(), "'");
    fail("the key '", name, "' appears twice in ", where);
  }
}

class TreeBuilder final : public nlohmann::json::json_sax_t {
public:
  explicit TreeBuilder(llvm::BumpPtrAllocator &arena) : arena(arena) {}

  Json root() const { return pending.front(); }

  bool null() override { return add({}); }
  bool boolean(bool value) override {
    return add({.kind = Kind::Bool, .integer = value ? 1 : 0});
  }
  bool number_integer(int64_t value) override {
    return add({.kind = Kind::Integer, .integer = value});
  }
  bool number_unsigned(uint64_t value) override {
    if (value > INT64_MAX)
      return addText(Kind::BigInteger, std::to_string(value));
    return number_integer(static_cast<int64_t>(value));
  }
  bool number_float(double value, const std::string &text) override {
    // The library also reports a huge integer as a float. Test for digits,
    // because the decimal point depends on the locale.
    if (text.find_first_not_of("-0123456789") == std::string::npos)
      return addText(Kind::BigInteger, text);
    return add({.kind = Kind::Float, .real = value});
  }
  bool string(std::string &text) override {
    return addText(Kind::String, text);
  }
  bool key(std::string &text) override { return string(text); }
  bool binary(binary_t & /*bytes*/) override { return false; }

  bool start_array(size_t /*size*/) override {
    if (starts.size() == maxNesting)
      fail("lists and objects nest more than ", maxNesting, " deep");
    starts.push_back(pending.size());
    return true;
  }
  bool start_object(size_t size) override {
    // Only the list of nodes can hold this many objects.
    if (!starts.empty() && openItems().size() >= maxNodes)
      fail("it has more than ", maxNodes, " nodes");
    return start_array(size);
  }
  bool end_array() override {
    llvm::ArrayRef<Json> items = openItems().copy(arena);
    return close({.kind = Kind::List,
                  .size = narrow(items.size()),
                  .items = items.data()});
  }
  bool end_object() override {
    llvm::ArrayRef<Json> items = openItems();
    uint32_t size = narrow(items.size() / 2);
    auto *members = arena.Allocate<JsonMember>(size);
    for (size_t k = 0; k < size; ++k)
      members[k] = {.key = items[2 * k], .value = items[(2 * k) + 1]};
    refuseRepeatedKeys({members, size});
    return close({.kind = Kind::Object, .size = size, .members = members});
  }

  bool parse_error(size_t /*position*/, const std::string & /*token*/,
                   const nlohmann::json::exception &error) override {
    // The library's text starts with its own code, and may quote a huge token.
    fail("not valid JSON: ",
         StringRef(error.what()).split("] ").second.take_front(300));
  }

private:
  static uint32_t narrow(size_t size) {
    if (size > UINT32_MAX)
      fail("a JSON string or list is too long");
    return size;
  }
  bool add(Json value) {
    pending.push_back(value);
    return true;
  }
  bool addText(Kind kind, StringRef text) {
    return add({.kind = kind,
                .size = narrow(text.size()),
                .chars = text.copy(arena).begin()});
  }
  llvm::ArrayRef<Json> openItems() const {
    return llvm::ArrayRef(pending).drop_front(starts.back());
  }
  bool close(Json container) {
    pending.resize(starts.back());
    starts.pop_back();
    return add(container);
  }

  llvm::BumpPtrAllocator &arena;
  /// `pending` holds the items of all open containers, and `starts` the
  /// position at which each container's items begin.
  std::vector<Json> pending;
  std::vector<size_t> starts;
};

} // namespace

Json parseJson(std::string text, llvm::BumpPtrAllocator &arena) {
  if (std::string_view(text).find("NaN") != std::string_view::npos ||
      std::string_view(text).find("Infinity") != std::string_view::npos)
    text = quoteNonFiniteTokens(text);
  // The library takes a NUL for the end of the text, and would ignore the rest.
  if (StringRef(text).contains('\0'))
    fail("not valid JSON: it has a NUL byte; save it as UTF-8");
  TreeBuilder builder(arena);
  nlohmann::json::sax_parse(text.data(), text.data() + text.size(), &builder);
  return builder.root();
}

} // namespace dagplan::importer
