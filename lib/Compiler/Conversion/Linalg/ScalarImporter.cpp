#include "ScalarImporter.h"

#include "dagplan/Compiler/Scalar/Arithmetic.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::upstream {
namespace {

/// The ops that mean just what an opcode does, on signed integers.
std::optional<Opcode> opcodeOf(StringRef name) {
  return llvm::StringSwitch<std::optional<Opcode>>(name)
      .Cases({"arith.addf", "arith.addi", "complex.add"}, Opcode::Add)
      .Cases({"arith.subf", "arith.subi", "complex.sub"}, Opcode::Sub)
      .Cases({"arith.mulf", "arith.muli", "complex.mul"}, Opcode::Mul)
      .Cases({"arith.divf", "complex.div"}, Opcode::Div)
      .Cases({"arith.negf", "complex.neg"}, Opcode::Neg)
      .Case("arith.floordivsi", Opcode::FloorDiv)
      .Cases({"arith.minimumf", "arith.minsi"}, Opcode::Min)
      .Cases({"arith.maximumf", "arith.maxsi"}, Opcode::Max)
      .Case("arith.shli", Opcode::Shl)
      .Case("arith.shrsi", Opcode::Shr)
      .Case("arith.andi", Opcode::And)
      .Case("arith.ori", Opcode::Or)
      .Case("arith.xori", Opcode::Xor)
      .Case("arith.select", Opcode::Select)
      .Cases({"arith.extf", "arith.truncf", "arith.fptosi"}, Opcode::Cast)
      .Cases({"math.absf", "math.absi", "complex.abs"}, Opcode::Abs)
      .Cases({"math.powf", "math.ipowi", "complex.pow"}, Opcode::Pow)
      .Cases({"math.sqrt", "complex.sqrt"}, Opcode::Sqrt)
      .Cases({"math.sin", "complex.sin"}, Opcode::Sin)
      .Cases({"math.cos", "complex.cos"}, Opcode::Cos)
      .Cases({"math.tan", "complex.tan"}, Opcode::Tan)
      .Cases({"math.tanh", "complex.tanh"}, Opcode::Tanh)
      .Cases({"math.exp", "complex.exp"}, Opcode::Exp)
      .Cases({"math.log", "complex.log"}, Opcode::Log)
      .Case("math.log10", Opcode::Log10)
      .Case("math.asin", Opcode::Asin)
      .Case("math.acos", Opcode::Acos)
      .Case("math.atan", Opcode::Atan)
      .Case("math.atan2", Opcode::Atan2)
      .Case("math.sinh", Opcode::Sinh)
      .Case("math.cosh", Opcode::Cosh)
      .Case("math.isnan", Opcode::IsNan)
      .Case("complex.re", Opcode::Real)
      .Case("complex.im", Opcode::Imag)
      .Case("complex.conj", Opcode::Conj)
      .Case("complex.eq", Opcode::Eq)
      .Case("complex.neq", Opcode::Ne)
      .Default(std::nullopt);
}

std::optional<Opcode> unsignedOpcodeOf(StringRef name) {
  return llvm::StringSwitch<std::optional<Opcode>>(name)
      .Case("arith.divui", Opcode::FloorDiv)
      .Case("arith.remui", Opcode::Mod)
      .Case("arith.minui", Opcode::Min)
      .Case("arith.maxui", Opcode::Max)
      .Case("arith.shrui", Opcode::Shr)
      .Default(std::nullopt);
}

std::optional<Opcode> combinerOf(StringRef name) {
  if (name == "arith.minnumf" || name == "arith.maxnumf")
    return name == "arith.minnumf" ? Opcode::Min : Opcode::Max;
  return opcodeOf(name) ? opcodeOf(name) : unsignedOpcodeOf(name);
}

DType unsignedType(DType dtype) {
  constexpr std::array bySize{DType::UInt8, DType::UInt16, DType::UInt32,
                              DType::UInt64};
  return dtype == DType::Bool ? dtype : bySize[llvm::Log2_64(itemSize(dtype))];
}

InstrId asUnsigned(MapBuilder &draft, InstrId value) {
  return draft.cast(value, unsignedType(draft[value].type));
}

/// As a signed number, a true i1 is -1.
InstrId asSigned(MapBuilder &draft, InstrId value) {
  if (draft[value].type != DType::Bool)
    return value;
  return draft.make(Opcode::Neg, DType::Int8, draft.cast(value, DType::Int8));
}

InstrId negate(MapBuilder &draft, InstrId flag) {
  return draft.make(Opcode::Not, DType::Bool, flag);
}

InstrId compare(MapBuilder &draft, StringRef relation, InstrId a, InstrId b) {
  if (relation == "eq" || relation == "ne")
    return draft.binary(relation == "eq" ? Opcode::Eq : Opcode::Ne, a, b);
  if (relation.starts_with("g"))
    std::swap(a, b);
  return draft.binary(relation.ends_with("t") ? Opcode::Lt : Opcode::Le, a, b);
}

InstrId compareIntegers(MapBuilder &draft, StringRef predicate, InstrId a,
                        InstrId b) {
  auto read = predicate.consume_front("u") ? asUnsigned : asSigned;
  predicate.consume_front("s");
  InstrId left = read(draft, a);
  return compare(draft, predicate, left, read(draft, b));
}

InstrId compareFloats(MapBuilder &draft, StringRef predicate, InstrId a,
                      InstrId b) {
  if (predicate == "true" || predicate == "false")
    return draft.integer(predicate == "true", DType::Bool);
  InstrId first = draft.make(Opcode::IsNan, DType::Bool, a);
  InstrId unordered = draft.binary(Opcode::Or, first,
                                   draft.make(Opcode::IsNan, DType::Bool, b));
  if (predicate == "uno" || predicate == "ord")
    return predicate == "uno" ? unordered : negate(draft, unordered);
  InstrId holds = compare(draft, predicate.drop_front(), a, b);
  if (predicate == "one")
    return draft.binary(Opcode::And, holds, negate(draft, unordered));
  return predicate.starts_with("u") ? draft.binary(Opcode::Or, holds, unordered)
                                    : holds;
}

/// C's division, which rounds towards zero.
InstrId truncatedQuotient(MapBuilder &draft, InstrId a, InstrId b) {
  InstrId floor = draft.binary(Opcode::FloorDiv, a, b);
  InstrId isInexact =
      draft.binaryWith(Opcode::Ne, draft.binary(Opcode::Mod, a, b), 0);
  InstrId roundsUp = draft.binary(Opcode::And, isInexact,
                                  draft.binaryWith(Opcode::Lt, floor, 0));
  return draft.add(floor, draft.cast(roundsUp, draft[a].type));
}

std::optional<InstrId> importComposite(MapBuilder &draft, StringRef name,
                                       DType type, ArrayRef<InstrId> args) {
  InstrId a = args.front();
  InstrId b = args.back();
  if (name == "arith.extsi" || name == "arith.sitofp")
    return draft.cast(asSigned(draft, a), type);
  if (name == "arith.extui" || name == "arith.uitofp")
    return draft.cast(asUnsigned(draft, a), type);
  if (name == "arith.fptoui")
    return draft.cast(draft.cast(a, unsignedType(type)), type);
  if (name == "arith.trunci" || name == "arith.index_cast" ||
      name == "arith.index_castui") {
    a = name.ends_with("ui") ? asUnsigned(draft, a) : asSigned(draft, a);
    return draft.cast(
        type == DType::Bool ? draft.binaryWith(Opcode::And, a, 1) : a, type);
  }
  if (type == DType::Bool)
    return std::nullopt;
  if (name == "arith.divsi")
    return truncatedQuotient(draft, a, b);
  if (name == "arith.remsi")
    return draft.binary(
        Opcode::Sub, a,
        draft.binary(Opcode::Mul, truncatedQuotient(draft, a, b), b));
  if (name == "arith.ceildivsi" || name == "arith.ceildivui") {
    auto read = name.ends_with("ui") ? asUnsigned : asSigned;
    a = read(draft, a);
    b = read(draft, b);
    InstrId floor = draft.cast(draft.binary(Opcode::FloorDiv, a, b), type);
    return draft.add(
        floor, draft.cast(draft.binaryWith(Opcode::Ne,
                                           draft.binary(Opcode::Mod, a, b), 0),
                          type));
  }
  if (name == "math.fma")
    return draft.add(draft.binary(Opcode::Mul, a, args[1]), b);
  if (name == "math.rsqrt") {
    InstrId root = draft.make(Opcode::Sqrt, type, a);
    return draft.binary(Opcode::Div, draft.integer(1, type), root);
  }
  if (name == "math.fpowi")
    return draft.binary(Opcode::Pow, a, draft.cast(asSigned(draft, b), type));
  if (name == "arith.minnumf" || name == "arith.maxnumf") {
    InstrId both =
        draft.binary(name == "arith.minnumf" ? Opcode::Min : Opcode::Max, a, b);
    both = draft.select(draft.make(Opcode::IsNan, DType::Bool, b), a, both);
    return draft.select(draft.make(Opcode::IsNan, DType::Bool, a), b, both);
  }
  return std::nullopt;
}

} // namespace

std::optional<DType> dtypeOfUpstream(Type type) {
  Type element = getElementTypeOrSelf(type);
  return element.isIndex() ? DType::Int64 : dag::dtypeOfElement(element);
}

InstrId importConstant(MapBuilder &draft, Attribute value, DType dtype) {
  if (auto integer = dyn_cast<IntegerAttr>(value))
    return draft.integer(integer.getValue().getSExtValue(), dtype);
  auto bitsOf = [](Attribute part) {
    return std::bit_cast<int64_t>(cast<FloatAttr>(part).getValueAsDouble());
  };
  auto parts = dyn_cast<ArrayAttr>(value);
  return draft.make(Instr{Opcode::Const,
                          dtype,
                          {},
                          bitsOf(parts ? parts[0] : value),
                          parts ? bitsOf(parts[1]) : 0});
}

bool isCombiner(Operation *op) {
  StringRef name = op->getName().getStringRef();
  std::optional<Opcode> opcode = combinerOf(name);
  return opcode == Opcode::And || opcode == Opcode::Or ||
         (llvm::is_contained(
              {Opcode::Add, Opcode::Mul, Opcode::Min, Opcode::Max}, opcode) &&
          !op->getResult(0).getType().isInteger(1));
}

InstrId importReduction(MapBuilder &draft, Operation *combiner,
                        ArrayRef<InstrId> vars, InstrId term, InstrId start) {
  StringRef name = combiner->getName().getStringRef();
  Opcode opcode = combinerOf(name).value_or(Opcode::Add);
  DType type = draft[term].type;
  // A start of zero then folds away, and leaves a product that the planner
  // knows.
  auto reduce = [&](Opcode op, auto change) {
    InstrId total = change(term);
    for (InstrId var : llvm::reverse(vars))
      total = draft.reduce(op, var, total);
    return draft.binary(op, total, change(start));
  };
  if (unsignedOpcodeOf(name))
    return draft.cast(
        reduce(opcode, [&](InstrId x) { return asUnsigned(draft, x); }), type);
  if (!name.ends_with("numf"))
    return reduce(opcode, std::identity());
  auto isNan = [&](InstrId x) {
    return draft.make(Opcode::IsNan, DType::Bool, x);
  };
  InstrId neutral = draft.make(scalar::reductionIdentity(opcode, type));
  InstrId ofNumbers = reduce(
      opcode, [&](InstrId x) { return draft.select(isNan(x), neutral, x); });
  return draft.select(reduce(Opcode::And, isNan), start, ofNumbers);
}

std::optional<InstrId> importOperation(MapBuilder &draft, Operation *op,
                                       ArrayRef<InstrId> args) {
  std::optional<DType> type = op->getNumResults() == 1
                                  ? dtypeOfUpstream(op->getResult(0).getType())
                                  : std::nullopt;
  StringRef name = op->getName().getStringRef();
  if (type && (name == "arith.constant" || name == "complex.constant"))
    return importConstant(draft, *op->getInherentAttr("value"), *type);
  if (!type || args.empty())
    return std::nullopt;
  if (auto narrowing = dyn_cast<arith::TruncFOp>(op);
      narrowing && narrowing.getRoundingmode().value_or(
                       arith::RoundingMode::to_nearest_even) !=
                       arith::RoundingMode::to_nearest_even)
    return std::nullopt;
  if (auto test = dyn_cast<arith::CmpIOp>(op))
    return compareIntegers(draft, stringifyEnum(test.getPredicate()), args[0],
                           args[1]);
  if (auto test = dyn_cast<arith::CmpFOp>(op))
    return compareFloats(draft, stringifyEnum(test.getPredicate()), args[0],
                         args[1]);
  // Of arithmetic on an i1, only the bitwise kinds mean the same for a Bool.
  bool isOnBools = draft[args.back()].type == DType::Bool;
  if (std::optional<Opcode> opcode = opcodeOf(name)) {
    if (isOnBools && *opcode != Opcode::Select &&
        (*opcode < Opcode::And || *opcode > Opcode::Xor))
      return std::nullopt;
    if (*opcode == Opcode::Cast && *type == DType::Bool)
      return std::nullopt;
    return draft.make(*opcode, *type, args);
  }
  if (std::optional<Opcode> opcode = unsignedOpcodeOf(name);
      opcode && !isOnBools) {
    InstrId left = asUnsigned(draft, args[0]);
    return draft.cast(draft.binary(*opcode, left, asUnsigned(draft, args[1])),
                      *type);
  }
  return importComposite(draft, name, *type, args);
}

} // namespace dagplan::upstream
