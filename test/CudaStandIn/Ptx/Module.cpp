// Parses the top level of a PTX file: its target, variables and function
// headers.

#include "Module.h"

#include "dagplan/Support/Fail.h"

#include <cstring>

using dagplan::fail;

namespace standin {

Variable Variable::parse(Cursor &cursor) {
  Variable variable;
  bool isPointer = false;
  while (cursor.peek().starts_with('.')) {
    std::string_view word = cursor.next();
    if (word == ".align") {
      size_t alignment = cursor.number();
      if (!isPointer)
        variable.alignment = alignment;
    } else if (std::optional<Type> type = Type::parse(word.substr(1))) {
      variable.type = *type;
    } else if (word.starts_with(".ptr")) {
      isPointer = true;
    } else if (!isPointer) {
      fail("unknown attribute ", word);
    }
  }
  variable.name = cursor.next();
  variable.bytes = variable.type.bytes();
  if (!variable.alignment)
    variable.alignment = variable.bytes;
  while (cursor.accept("[")) {
    variable.bytes *= cursor.atNumber() ? cursor.number() : 0;
    cursor.expect("]");
  }
  return variable;
}

size_t Variable::appendTo(size_t &size) const {
  size_t offset = (size + alignment - 1) / alignment * alignment;
  size = offset + bytes;
  return offset;
}

static std::vector<Variable> parseParameters(Cursor &cursor) {
  std::vector<Variable> parameters;
  if (!cursor.accept("("))
    return parameters;
  while (!cursor.accept(")")) {
    cursor.expect(".param");
    parameters.push_back(Variable::parse(cursor));
    cursor.accept(",");
  }
  return parameters;
}

static std::vector<std::byte> parseInitializer(Cursor &cursor,
                                               const Variable &variable) {
  std::vector<std::byte> bytes(variable.bytes);
  size_t width = variable.type.bytes(), offset = 0;
  cursor.accept("=");
  while (!cursor.accept(";")) {
    if (cursor.accept("{") || cursor.accept("}") || cursor.accept(","))
      continue;
    uint64_t value = cursor.number();
    if (offset + width > bytes.size())
      fail("too many values for ", variable.name);
    std::memcpy(&bytes[offset], &value, width);
    offset += width;
  }
  return bytes;
}

void Module::parseFunction(Cursor &cursor, bool isEntry) {
  std::vector<Variable> results = parseParameters(cursor);
  std::string_view name = cursor.next();
  std::vector<Variable> parameters = parseParameters(cursor);
  cursor.accept(".noreturn");
  if (cursor.accept(";"))
    return;
  functions.emplace(name, Function{isEntry, results, parameters, cursor});
  cursor.skipBraces();
}

void Module::parseDeclaration(Cursor &cursor, const Place &place) {
  std::string_view word = cursor.next();
  if (word == ".version") {
    std::string number(cursor.next());
    std::erase(number, '.');
    version = std::stoi(number);
  } else if (word == ".target") {
    std::string name(cursor.next());
    if (!name.starts_with("sm_"))
      fail("unknown target ", name);
    target = std::stoi(name.substr(3));
    isTargetExact = name.ends_with('a');
  } else if (word == ".address_size") {
    cursor.expect("64");
  } else if (word == ".entry" || word == ".func") {
    parseFunction(cursor, word == ".entry");
  } else if (word == ".global" || word == ".const") {
    Variable variable = Variable::parse(cursor);
    globals[variable.name] =
        place(parseInitializer(cursor, variable), word == ".global");
  } else if (word == ".shared") {
    Variable variable = Variable::parse(cursor);
    shared[variable.name] = variable;
    cursor.expect(";");
  } else if (word != ".visible" && word != ".extern" && word != ".weak") {
    fail("unknown directive ", word);
  }
}

Module::Module(std::string_view ptx, const Place &place)
    : text(ptx), tokens(tokenize(text)) {
  Cursor cursor(tokens.data());
  try {
    while (!cursor.peek().empty())
      parseDeclaration(cursor, place);
  } catch (const dagplan::Error &error) {
    fail(describeLine(cursor.line()), ": ", error.what());
  }
  if (!version || !target)
    fail("the PTX names no version or no target");
}

std::string Module::describeLine(int line) const {
  size_t begin = 0;
  for (int skipped = 1; skipped < line; ++skipped)
    begin = text.find('\n', begin) + 1;
  begin = std::min(text.find_first_not_of(" \t", begin), text.size());
  size_t length = std::min<size_t>(text.find('\n', begin) - begin, 120);
  return dagplan::concat("line ", line, " (", text.substr(begin, length), ")");
}

} // namespace standin
