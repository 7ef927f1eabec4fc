#include "ScalarSyntax.h"

#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Dialect/Dag/ExprVerifier.h"

using namespace mlir;

namespace dagplan::dag {
namespace {

constexpr auto opcodeNames = std::to_array<StringRef>(
    {"const",  "index", "operand", "at",    "var",   "reduce",   "cast",
     "select", "add",   "sub",     "mul",   "div",   "floordiv", "mod",
     "pow",    "min",   "max",     "atan2", "shl",   "shr",      "and",
     "or",     "xor",   "eq",      "ne",    "lt",    "le",       "neg",
     "not",    "abs",   "isnan",   "real",  "imag",  "conj",     "sqrt",
     "sin",    "cos",   "tan",     "asin",  "acos",  "atan",     "sinh",
     "cosh",   "tanh",  "exp",     "log",   "log10", "muladd",   "bitcast"});
static_assert(opcodeNames.size() == static_cast<size_t>(Opcode::Bitcast) + 1);

std::optional<Opcode> opcodeOfName(StringRef name) {
  const auto *found = llvm::find(opcodeNames, name);
  if (found == opcodeNames.end())
    return std::nullopt;
  return static_cast<Opcode>(found - opcodeNames.begin());
}

bool hasImmediate(Opcode op) { return op <= Opcode::Reduce; }

void printIds(AsmPrinter &printer, ArrayRef<InstrId> ids) {
  llvm::interleaveComma(ids, printer,
                        [&](InstrId id) { printer << "t" << id; });
}

void printInstr(AsmPrinter &printer, const Instr &instr) {
  printer << opcodeName(instr.op) << "." << shortName(instr.type);
  if (hasImmediate(instr.op)) {
    printer << "[";
    if (instr.op == Opcode::Const)
      printScalar(printer, instr);
    else if (instr.op == Opcode::Reduce)
      printer << opcodeName(static_cast<Opcode>(instr.imm));
    else
      printer << instr.imm;
    printer << "]";
  }
  if (instr.args.empty())
    return;
  printIds(printer << "(", instr.args);
  printer << ")";
}

class ExprParser {
public:
  explicit ExprParser(AsmParser &parser) : parser(parser) {}

  FailureOr<Expr> parse() {
    if (parser.parseLess() ||
        parser.parseCommaSeparatedList([&] { return parseDefinition(); }) ||
        parser.parseArrow() || parser.parseCommaSeparatedList([&] {
          return parseUse(expr.results);
        }) ||
        parser.parseGreater())
      return failure();
    return std::move(expr);
  }

private:
  InFlightDiagnostic emitError() {
    return parser.emitError(parser.getCurrentLocation());
  }

  ParseResult parseUse(SmallVectorImpl<InstrId> &uses) {
    StringRef name;
    if (parser.parseKeyword(&name))
      return failure();
    if (!ids.contains(name))
      return emitError() << "'" << name << "' is not defined before its use";
    uses.push_back(ids.at(name));
    return success();
  }

  ParseResult parseImmediate(Instr &instr) {
    if (instr.op == Opcode::Const)
      return parseScalar(parser, instr);
    if (instr.op != Opcode::Reduce)
      return parser.parseInteger(instr.imm);
    StringRef name;
    if (parser.parseKeyword(&name))
      return failure();
    std::optional<Opcode> combiner = opcodeOfName(name);
    if (!combiner)
      return emitError() << "unknown opcode '" << name << "'";
    instr.imm = static_cast<int64_t>(*combiner);
    return success();
  }

  ParseResult parseDefinition() {
    StringRef name;
    StringRef mnemonic;
    if (parser.parseKeyword(&name) || parser.parseEqual() ||
        parser.parseKeyword(&mnemonic))
      return failure();
    std::optional<Opcode> op = opcodeOfName(mnemonic.split('.').first);
    std::optional<DType> type = dtypeOfShortName(mnemonic.split('.').second);
    if (!op || !type)
      return emitError() << "expected opcode.type, found '" << mnemonic << "'";
    Instr instr{.op = *op, .type = *type};
    if (hasImmediate(*op) && (parser.parseLSquare() || parseImmediate(instr) ||
                              parser.parseRSquare()))
      return failure();
    if (parser.parseCommaSeparatedList(AsmParser::Delimiter::OptionalParen,
                                       [&] { return parseUse(instr.args); }))
      return failure();
    if (!ids.try_emplace(name, expr.instrs.size()).second)
      return emitError() << "'" << name << "' is defined twice";
    expr.instrs.push_back(std::move(instr));
    return success();
  }

  AsmParser &parser;
  Expr expr;
  llvm::SmallDenseMap<StringRef, InstrId, 16> ids;
};

} // namespace

StringRef opcodeName(Opcode op) { return opcodeNames[static_cast<size_t>(op)]; }

void ExprAttr::print(AsmPrinter &printer) const {
  const Expr &expr = getValue();
  printer << "<";
  llvm::interleaveComma(llvm::seq(expr.instrs.size()), printer, [&](size_t id) {
    printInstr(printer << "t" << id << " = ", expr.instrs[id]);
  });
  printIds(printer << " -> ", expr.results);
  printer << ">";
}

Attribute ExprAttr::parse(AsmParser &parser, Type /*type*/) {
  std::optional<Expr> expr = ExprParser(parser).parse();
  return expr ? get(parser.getContext(), *expr) : Attribute();
}

} // namespace dagplan::dag
