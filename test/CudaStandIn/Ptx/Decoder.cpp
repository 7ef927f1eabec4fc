// Parses the body of a kernel into instructions, and inlines the functions that
// it calls.

#include "Module.h"
#include "Scope.h"
#include "Statement.h"

#include "dagplan/Support/Fail.h"

#include <deque>

using dagplan::fail;

namespace standin {
namespace {

class Decoder {
public:
  Decoder(const Module &module) : module(module) {}

  Kernel decode(std::string_view name, const Function &entry);

  int line = 0;

private:
  struct Jump {
    size_t pc;
    const Scope *scope;
    std::string_view label;
  };

  Scope &newScope(const Scope *parent) { return scopes.emplace_back(parent); }
  void declareSpecials();
  void parseLimits(Cursor &cursor);
  void parseBody(Cursor cursor, Scope &scope);
  void parseBraces(Cursor &cursor, Scope &scope);
  void parseDirective(Cursor &cursor, Scope &scope);
  void parseInstruction(Cursor &cursor, Scope &scope);
  void parseCall(Cursor &cursor, Scope &scope);
  void parseIndexedBranch(Cursor &cursor, Scope &scope);
  Argument parseArgument(Cursor &cursor, const Scope &scope);
  Symbol parseValue(Cursor &cursor, const Scope &scope);
  Symbol address(uint64_t value) { return {builder.constant(value)}; }
  void jump(Instruction branch, const Scope &scope, std::string_view label);

  const Module &module;
  Builder builder;
  Kernel &kernel = builder.kernel;
  std::deque<Scope> scopes;
  Scope &outermost = newScope(nullptr);
  std::vector<Jump> jumps;
  std::map<std::string_view, std::vector<std::string_view>> branchTargets;
  /// The address of dynamic shared memory. It is a placeholder until all static
  /// shared memory has been laid out.
  Operand dynamicShared = builder.constant(0xd1a0'5a4e'd000'0000);
  int callDepth = 0;
};

/// No label of a PTX file has this name.
constexpr std::string_view returnLabel = "<return>";

void Decoder::declareSpecials() {
  uint32_t index = 0;
  for (const char *name : {"%tid.x", "%tid.y", "%tid.z", "%ntid.x", "%ntid.y",
                           "%ntid.z", "%ctaid.x", "%ctaid.y", "%ctaid.z",
                           "%nctaid.x", "%nctaid.y", "%nctaid.z", "%laneid"})
    outermost.symbols[name] = {{1, index++}};
  outermost.symbols["WARP_SZ"] = {builder.constant(warpSize)};
}

Symbol Decoder::parseValue(Cursor &cursor, const Scope &scope) {
  if (cursor.atNumber())
    return {builder.constant(cursor.number())};
  std::string_view name = cursor.next();
  if (name == "_")
    return {builder.newRegister()};
  if (std::optional<Symbol> symbol = scope.find(name))
    return *symbol;
  if (auto global = module.globals.find(name); global != module.globals.end())
    return address(global->second);
  auto shared = module.shared.find(name);
  if (shared == module.shared.end())
    fail("unknown name ", name);
  if (!shared->second.bytes)
    return {dynamicShared};
  return outermost.symbols[name] =
             address(shared->second.appendTo(kernel.staticSharedBytes));
}

Argument Decoder::parseArgument(Cursor &cursor, const Scope &scope) {
  bool isVector = cursor.accept("{"), isAddress = cursor.accept("[");
  Symbol first = parseValue(cursor, scope);
  Argument argument{{first.operand}, first.type};
  while (cursor.accept(isVector ? "," : "|"))
    argument.parts.push_back(parseValue(cursor, scope).operand);
  if (isAddress && cursor.accept("+"))
    argument.offset = cursor.number();
  if (isVector || isAddress)
    cursor.expect(isVector ? "}" : "]");
  return argument;
}

void Decoder::jump(Instruction branch, const Scope &scope,
                   std::string_view label) {
  branch.flow = Flow::Branch;
  jumps.push_back({kernel.code.size(), &scope, label});
  kernel.code.push_back(branch);
}

/// Inlines the callee, whose parameters become names for the caller's.
void Decoder::parseCall(Cursor &cursor, Scope &scope) {
  auto parseList = [&] {
    std::vector<Symbol> list;
    if (cursor.accept("("))
      for (; !cursor.accept(")"); cursor.accept(","))
        list.push_back(parseValue(cursor, scope));
    cursor.accept(",");
    return list;
  };
  std::vector<Symbol> results = parseList();
  std::string_view name = cursor.next();
  cursor.accept(",");
  std::vector<Symbol> arguments = parseList();
  auto callee = module.functions.find(name);
  if (callee == module.functions.end())
    fail("unresolved function ", name);
  if (++callDepth > 16)
    fail("recursion is not supported");
  Scope &inner = newScope(&outermost);
  auto bind = [&](const std::vector<Variable> &formal,
                  const std::vector<Symbol> &actual) {
    if (formal.size() != actual.size())
      fail("the call does not match ", name);
    for (size_t index = 0; index < formal.size(); ++index)
      inner.symbols[formal[index].name] = actual[index];
  };
  bind(callee->second.results, results);
  bind(callee->second.parameters, arguments);
  parseBody(callee->second.body, inner);
  --callDepth;
}

/// Lowers `brx.idx` to a comparison and a branch for each target.
void Decoder::parseIndexedBranch(Cursor &cursor, Scope &scope) {
  Argument index = parseArgument(cursor, scope);
  cursor.expect(",");
  uint64_t position = 0;
  for (std::string_view label : branchTargets[cursor.next()]) {
    Operand isTaken = builder.newRegister();
    Statement comparison{
        builder,
        "setp",
        {"eq", "u32"},
        {{{isTaken}}, index, {{builder.constant(position++)}}}};
    decodeComparison(comparison);
    jump({.guard = isTaken}, scope, label);
  }
  Statement trap{builder, "trap", {}, {}, {.line = line}};
  decodeCollective(trap);
}

void Decoder::parseInstruction(Cursor &cursor, Scope &scope) {
  Statement statement{builder};
  Instruction &instruction = statement.instruction;
  instruction.line = line;
  if (cursor.accept("@")) {
    instruction.guardNegated = cursor.accept("!");
    instruction.guard = parseValue(cursor, scope).operand;
  }
  std::string_view word = cursor.next();
  statement.name = word.substr(0, word.find('.'));
  for (size_t dot; (dot = word.find('.')) != word.npos;) {
    word.remove_prefix(dot + 1);
    statement.modifiers.push_back(word.substr(0, word.find('.')));
  }
  statement.take("uni");

  bool isKnown = true, isGuarded = instruction.guard.isRegister;
  if (statement.name == "bra") {
    jump(instruction, scope, cursor.next());
  } else if (statement.name == "ret" && callDepth > 0) {
    jump(instruction, scope, returnLabel);
  } else if (statement.name == "ret" || statement.name == "exit") {
    instruction.flow = Flow::Exit;
    statement.emit(nullptr);
  } else if (statement.name == "call" && !isGuarded) {
    parseCall(cursor, scope);
  } else if (statement.name == "brx" && statement.take("idx") && !isGuarded) {
    parseIndexedBranch(cursor, scope);
  } else {
    for (; cursor.peek() != ";"; cursor.accept(","))
      statement.arguments.push_back(parseArgument(cursor, scope));
    isKnown = decodeMove(statement) || decodeComparison(statement) ||
              decodeConversion(statement) || decodeMemoryAccess(statement) ||
              decodeCollective(statement) || decodeFloatArithmetic(statement) ||
              decodeIntegerArithmetic(statement);
  }
  if (!isKnown || !statement.modifiers.empty())
    fail("unknown instruction");
  cursor.expect(";");
}

void Decoder::parseDirective(Cursor &cursor, Scope &scope) {
  std::string_view word = cursor.next();
  if (word == ".pragma") {
    cursor.next();
  } else if (word == ".reg") {
    Variable first = Variable::parse(cursor);
    for (std::string_view name = first.name;; name = cursor.next()) {
      Symbol symbol{builder.newRegister(), first.type};
      if (cursor.accept("<")) {
        symbol.count = cursor.number();
        kernel.registers += symbol.count;
        cursor.expect(">");
      }
      (symbol.count ? scope.ranges : scope.symbols)[name] = symbol;
      if (!cursor.accept(","))
        break;
    }
  } else if (word == ".local" || word == ".param" || word == ".shared") {
    // The parameters of calls lie in local memory, under generic addresses.
    Variable variable = Variable::parse(cursor);
    size_t offset = variable.appendTo(
        word == ".shared" ? kernel.staticSharedBytes : kernel.localBytes);
    scope.symbols[variable.name] =
        address(word == ".param" ? localWindow + offset : offset);
  } else {
    fail("unknown directive ", word);
  }
  cursor.expect(";");
}

void Decoder::parseBraces(Cursor &cursor, Scope &scope) {
  cursor.expect("{");
  while (!cursor.accept("}")) {
    line = cursor.line();
    if (cursor.peek() == "{") {
      parseBraces(cursor, newScope(&scope));
    } else if (cursor.peek().starts_with('.')) {
      parseDirective(cursor, scope);
    } else if (cursor.peek(1) != ":") {
      parseInstruction(cursor, scope);
    } else {
      std::string_view label = cursor.next();
      cursor.next();
      scope.labels[label] = kernel.code.size();
      if (cursor.accept(".branchtargets"))
        for (branchTargets[label] = {}; !cursor.accept(";"); cursor.accept(","))
          branchTargets[label].push_back(cursor.next());
    }
  }
}

void Decoder::parseBody(Cursor cursor, Scope &scope) {
  parseBraces(cursor, scope);
  scope.labels[returnLabel] = kernel.code.size();
}

void Decoder::parseLimits(Cursor &cursor) {
  while (cursor.peek() != "{") {
    line = cursor.line();
    std::string_view word = cursor.next();
    Extents extents = {1, 1, 1};
    for (uint32_t &extent : extents)
      if (cursor.atNumber()) {
        extent = cursor.number();
        cursor.accept(",");
      }
    if (word == ".maxntid" || word == ".reqntid")
      kernel.maxThreads = extents[0] * extents[1] * extents[2];
    else if (word != ".minnctapersm" && word != ".maxnreg")
      fail("unknown directive ", word);
    if (word == ".reqntid")
      kernel.requiredBlock = extents;
  }
}

Kernel Decoder::decode(std::string_view name, const Function &entry) {
  kernel.name = name;
  declareSpecials();
  Scope &scope = newScope(&outermost);
  for (const Variable &parameter : entry.parameters) {
    size_t offset = parameter.appendTo(kernel.parameterBytes);
    kernel.parameters.push_back({offset, parameter.bytes});
    scope.symbols[parameter.name] = address(parameterWindow + offset);
  }
  Cursor cursor = entry.body;
  parseLimits(cursor);
  parseBody(cursor, scope);
  kernel.code.push_back({.flow = Flow::Exit, .line = line});
  for (const Jump &each : jumps)
    kernel.code[each.pc].detail = each.scope->findLabel(each.label);
  kernel.constants[dynamicShared.index].fill(
      Variable{.alignment = 16}.appendTo(kernel.staticSharedBytes));
  compactRegisters(kernel);
  return std::move(kernel);
}

} // namespace

Kernel Module::decode(std::string_view entry) const {
  Decoder decoder(*this);
  try {
    return decoder.decode(entry, functions.at(entry));
  } catch (const dagplan::Error &error) {
    fail("kernel ", entry, ", ", describeLine(decoder.line), ": ",
         error.what());
  }
}

} // namespace standin
