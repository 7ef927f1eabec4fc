// Prints and parses the attribute `#dag.expr`.

#include "ScalarSyntax.h"

#include "dagplan/Dialect/Dag/DagOps.h"

using namespace mlir;

namespace dagplan::dag {
namespace {

std::optional<Opcode> opcodeOfName(StringRef name) {
  return rules::findOpcode(&rules::OpcodeInfo::name, name);
}

void printIds(AsmPrinter &printer, ArrayRef<InstrId> ids) {
  llvm::interleaveComma(ids, printer,
                        [&](InstrId id) { printer << "t" << id; });
}

void printInstr(AsmPrinter &printer, const Instr &instr) {
  printer << opcodeName(instr.op) << "." << shortName(instr.type);
  if (hasTrait(instr.op, rules::HasImmediate)) {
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
    if (hasTrait(*op, rules::HasImmediate) &&
        (parser.parseLSquare() || parseImmediate(instr) ||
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
