// Parses the forms of an expression: literals, names, reads, reductions and
// operators.

#include "ExprImporter.h"
#include "Fields.h"
#include "UfuncBuilder.h"

#include "dagplan/Support/Spelling.h"

using namespace mlir;

namespace dagplan::importer {
namespace {

using dag::InstrId;
using dag::Opcode;

constexpr int maxExprNesting = 2000;

/// An operator of graphs that has no row of its own in the table of opcodes.
struct DerivedOperator {
  StringRef name;
  Opcode op;
  /// It swaps its arguments, or else it takes their truth values.
  bool swaps = false;
};

constexpr auto derivedOperators = std::to_array<DerivedOperator>({
    {">", Opcode::Lt, true},
    {">=", Opcode::Le, true},
    {"and", Opcode::And},
    {"or", Opcode::Or},
    {"not", Opcode::Not},
});

[[noreturn]] void refuseOperator(StringRef name) {
  Spelling spelling(name, std::array{"const", "at", "reduce", "cast", "if"});
  for (const DerivedOperator &derived : derivedOperators)
    spelling.consider(derived.name);
  for (const rules::OpcodeInfo &row : rules::opcodeTable)
    if (!row.graphName.empty())
      spelling.consider(row.graphName);
  fail("unknown operator '", name, "'", spelling.didYouMean());
}

void requireCount(StringRef head, ArrayRef<Json> rest, size_t count,
                  bool orMore = false) {
  if (rest.size() < count || (rest.size() > count && !orMore))
    fail("'", head, "' takes ", count, orMore ? " or more" : "",
         " operands, but has ", rest.size());
}

PythonScalar requireScalar(const Json &value) {
  std::optional<PythonScalar> scalar = parseScalar(value);
  if (!scalar)
    failExpected("const", R"(a number, "nan", "inf" or "-inf")", value);
  return *scalar;
}

/// Translates one expression. It recurses, which is safe because `appendKey`
/// has limited the depth.
class Translator {
public:
  Translator(ValueRange operands, int64_t axes)
      : operands(operands), axes(axes) {}

  dag::Expr run(const Json &expr, DType dtype) {
    return builder.finish(ufuncs.astype(translate(expr), dtype));
  }

private:
  Term translate(const Json &expr) {
    if (std::optional<PythonScalar> literal = parseScalar(expr))
      return *literal;
    if (expr.is(Json::Kind::String))
      return translateName(expr.asString());
    if (!expr.is(Json::Kind::List) || expr.asList().empty())
      failExpected("expr", "a literal, a name or [operator, ...]", expr);
    StringRef head = toString(expr.asList().front(), "an operator");
    ArrayRef<Json> rest = expr.asList().drop_front();
    if (head == "const")
      return translateConst(rest);
    if (head == "at")
      return translateAt(rest);
    if (head == "reduce")
      return translateReduce(rest);
    if (head == "cast") {
      requireCount(head, rest, 2);
      return ufuncs.astype(translate(rest[1]), toDType(rest[0], head));
    }
    if (head == "if")
      return translateIf(rest);
    return translateOperator(head, rest);
  }

  Term translateIf(ArrayRef<Json> rest) {
    requireCount("if", rest, 3);
    Term condition = translate(rest[0]);
    Term chosen = translate(rest[1]);
    return ufuncs.where(condition, chosen, translate(rest[2]));
  }

  Term translateOperator(StringRef name, ArrayRef<Json> rest) {
    const auto *derived =
        std::ranges::find(derivedOperators, name, &DerivedOperator::name);
    bool isDerived = derived != derivedOperators.end();
    std::optional<Opcode> op =
        isDerived ? derived->op
                  : rules::findOpcode(&rules::OpcodeInfo::graphName, name);
    if (!op)
      refuseOperator(name);
    requireCount(name, rest, infoOf(*op).arity, hasTrait(*op, rules::Chains));
    bool swaps = isDerived && derived->swaps;
    auto argument = [&](const Json &expr) -> Term {
      Term term = translate(expr);
      return isDerived && !swaps ? ufuncs.truth(term) : term;
    };
    Term left = argument(rest.front());
    if (rest.size() == 1)
      return ufuncs.apply(*op, left);
    for (const Json &next : rest.drop_front()) {
      Term right = argument(next);
      left = swaps ? ufuncs.apply(*op, right, left)
                   : ufuncs.apply(*op, left, right);
    }
    return left;
  }

  InstrId read(Opcode op, int64_t operand, ArrayRef<InstrId> indices) {
    if (operand < 0 || std::cmp_greater_equal(operand, operands.size()))
      fail("the expression reads operand ", operand, ", but there are ",
           operands.size());
    return builder.add(op, dag::dtypeOf(operands[operand]), indices, operand);
  }

  InstrId translateName(StringRef name) {
    uint32_t number = 0;
    bool numbered = !name.substr(1).getAsInteger(10, number);
    if (numbered && name.starts_with("$"))
      return read(Opcode::Operand, number, {});
    for (auto [bound, var] : llvm::reverse(scope))
      if (bound == name)
        return var;
    if (!numbered || !name.starts_with("i") || number >= axes)
      fail("'", name,
           "' is no operand, no reduction variable in scope, and no ",
           "index of ", axes, " axes",
           didYouMean(name, llvm::make_first_range(scope)));
    return builder.add(Opcode::Index, DType::Int64, {}, number);
  }

  InstrId translateConst(ArrayRef<Json> rest) {
    requireCount("const", rest, 2);
    DType dtype = toDType(rest[0], "const");
    if (!isComplex(dtype) || !rest[1].is(Json::Kind::List))
      return ufuncs.convert(requireScalar(rest[1]), dtype);
    ArrayRef<Json> parts = rest[1].asList();
    if (parts.size() != 2)
      failExpected("const", "[real, imaginary]", rest[1]);
    return builder.inexact(dtype, rules::toDouble(requireScalar(parts[0])),
                           rules::toDouble(requireScalar(parts[1])));
  }

  InstrId translateInteger(const Json &expr, StringRef what) {
    InstrId id = ufuncs.asArray(translate(expr));
    if (!isInteger(builder[id].type))
      fail(what, " must be an integer, but is ", dtypeName(builder[id].type));
    return ufuncs.astype(id, DType::Int64);
  }

  InstrId translateAt(ArrayRef<Json> rest) {
    requireCount("at", rest, 1, /*orMore=*/true);
    SmallVector<InstrId> indices;
    for (const Json &index : rest.drop_front())
      indices.push_back(translateInteger(index, "an index of 'at'"));
    return read(Opcode::At, toInteger(rest[0], "the operand of 'at'"), indices);
  }

  /// Brings the variables of a reduction into scope. Their bounds cannot refer
  /// to each other.
  void bindVariables(ArrayRef<Json> ranges) {
    if (scope.size() + ranges.size() > dag::maxReductionLevels)
      fail("reductions nest more than ", dag::maxReductionLevels, " variables");
    SmallVector<std::pair<StringRef, InstrId>> bound;
    for (const Json &range : ranges) {
      if (toList(range, "reduce").size() != 3)
        failExpected("reduce", "[name, lower, upper]", range);
      ArrayRef<Json> parts = range.asList();
      StringRef name = toString(parts[0], "a reduction variable");
      if (parseScalar(parts[0]) || name.starts_with("$") ||
          llvm::is_contained(llvm::make_first_range(bound), name))
        fail("the reduction variable '", name, "' is reserved or repeated");
      InstrId lower = translateInteger(parts[1], "a reduction's bound");
      InstrId upper = translateInteger(parts[2], "a reduction's bound");
      bound.emplace_back(name,
                         builder.add(Opcode::Var, DType::Int64, {lower, upper},
                                     std::ssize(scope) + std::ssize(bound)));
    }
    scope.append(bound);
  }

  bool isAlwaysEmpty(InstrId var) const {
    const dag::Instr &lower = builder[builder[var].args[0]];
    const dag::Instr &upper = builder[builder[var].args[1]];
    return lower.op == Opcode::Const && upper.op == Opcode::Const &&
           lower.imm >= upper.imm;
  }

  InstrId translateReduce(ArrayRef<Json> rest) {
    requireCount("reduce", rest, 3);
    size_t outer = scope.size();
    bindVariables(toList(rest[1], "reduce"));
    InstrId value = ufuncs.asArray(translate(rest[2]));
    std::optional<rules::Loop> loop = rules::chooseReduction(
        toString(rest[0], "reduce"), builder[value].type);
    if (!loop)
      failExpected("reduce", "sum, prod, max, min, all or any", rest[0]);
    auto [op, termType, type] = *loop;
    value = ufuncs.astype(value, termType);
    while (scope.size() > outer) {
      auto [name, var] = scope.pop_back_val();
      if ((op == Opcode::Min || op == Opcode::Max) && isAlwaysEmpty(var))
        fail("'", rest[0].asString(), "' over the empty range of '", name,
             "' has no value");
      value = builder.add(Opcode::Reduce, type, {var, value},
                          static_cast<int64_t>(op));
    }
    return value;
  }

  ValueRange operands;
  int64_t axes;
  dag::ExprBuilder builder;
  UfuncBuilder ufuncs{builder};
  /// The reduction variables that are in scope, outermost first.
  SmallVector<std::pair<StringRef, InstrId>> scope;
};

template <typename T>
void appendBytes(std::string &key, T value) {
  key.append(reinterpret_cast<const char *>(&value), sizeof value);
}

/// Serializes the expression as a key for the cache.
void appendKey(std::string &key, const Json &expr, int depth) {
  if (depth > maxExprNesting)
    fail("the expression is nested more than ", maxExprNesting, " deep");
  appendBytes(key, expr.kind);
  appendBytes(key, expr.size);
  if (expr.is(Json::Kind::List)) {
    for (const Json &item : expr.asList())
      appendKey(key, item, depth + 1);
  } else if (expr.is(Json::Kind::String) || expr.is(Json::Kind::BigInteger)) {
    key += expr.asString();
  } else if (expr.is(Json::Kind::Float)) {
    appendBytes(key, expr.real);
  } else if (!expr.is(Json::Kind::Object)) {
    appendBytes(key, expr.integer);
  }
}

} // namespace

dag::ExprAttr ExprImporter::translate(const Json &expr, ValueRange operands,
                                      RankedTensorType type) {
  key.clear();
  appendKey(key, expr, 0);
  appendBytes(key, type.getElementType().getAsOpaquePointer());
  appendBytes(key, type.getRank());
  for (Value operand : operands)
    appendBytes(key, dag::dtypeOf(operand));
  dag::ExprAttr &attribute = cache[key];
  if (!attribute) {
    DType dtype = *dag::dtypeOfElement(type.getElementType());
    attribute = dag::ExprAttr::get(
        type.getContext(),
        Translator(operands, type.getRank()).run(expr, dtype));
  }
  return attribute;
}

} // namespace dagplan::importer
