// Maps each upstream op to an opcode, or to a few. MLIR's integers have no
// sign, so unsigned ops convert their arguments.

#include "ScalarImporter.h"

#include "dagplan/Compiler/Scalar/Arithmetic.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::upstream {
namespace {

/// Finds the opcode that means the same as an op, if its integers are signed.
std::optional<Opcode> opcodeOf(std::string_view name) {
  if (name == "arith.select")
    return Opcode::Select;
  if (name == "arith.extf" || name == "arith.truncf" || name == "arith.fptosi")
    return Opcode::Cast;
  for (const rules::OpcodeInfo &row : rules::opcodeTable)
    if (auto [ofSigned, ofFloat, ofComplex] = row.mlir;
        name == ofSigned || name == ofFloat || name == ofComplex)
      return row.op;
  return std::nullopt;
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

InstrId asUnsigned(MapBuilder &scalars, InstrId value) {
  return scalars.cast(value, unsignedType(scalars[value].type));
}

/// As a signed number, a true i1 is -1.
InstrId asSigned(MapBuilder &scalars, InstrId value) {
  if (scalars[value].type != DType::Bool)
    return value;
  return scalars.make(Opcode::Neg, DType::Int8,
                      scalars.cast(value, DType::Int8));
}

InstrId negate(MapBuilder &scalars, InstrId flag) {
  return scalars.make(Opcode::Not, DType::Bool, flag);
}

InstrId compare(MapBuilder &scalars, StringRef relation, InstrId a, InstrId b) {
  if (relation == "eq" || relation == "ne")
    return scalars.binary(relation == "eq" ? Opcode::Eq : Opcode::Ne, a, b);
  if (relation.starts_with("g"))
    std::swap(a, b);
  return scalars.binary(relation.ends_with("t") ? Opcode::Lt : Opcode::Le, a,
                        b);
}

InstrId compareIntegers(MapBuilder &scalars, StringRef predicate, InstrId a,
                        InstrId b) {
  auto read = predicate.consume_front("u") ? asUnsigned : asSigned;
  predicate.consume_front("s");
  InstrId left = read(scalars, a);
  return compare(scalars, predicate, left, read(scalars, b));
}

InstrId compareFloats(MapBuilder &scalars, StringRef predicate, InstrId a,
                      InstrId b) {
  if (predicate == "true" || predicate == "false")
    return scalars.integer(predicate == "true", DType::Bool);
  InstrId first = scalars.make(Opcode::IsNan, DType::Bool, a);
  InstrId unordered = scalars.binary(
      Opcode::Or, first, scalars.make(Opcode::IsNan, DType::Bool, b));
  if (predicate == "uno" || predicate == "ord")
    return predicate == "uno" ? unordered : negate(scalars, unordered);
  InstrId holds = compare(scalars, predicate.drop_front(), a, b);
  if (predicate == "one")
    return scalars.binary(Opcode::And, holds, negate(scalars, unordered));
  return predicate.starts_with("u")
             ? scalars.binary(Opcode::Or, holds, unordered)
             : holds;
}

/// Divides as C does, rounding towards zero.
InstrId truncatedQuotient(MapBuilder &scalars, InstrId a, InstrId b) {
  InstrId floor = scalars.binary(Opcode::FloorDiv, a, b);
  InstrId isInexact =
      scalars.binaryWith(Opcode::Ne, scalars.binary(Opcode::Mod, a, b), 0);
  InstrId roundsUp = scalars.binary(Opcode::And, isInexact,
                                    scalars.binaryWith(Opcode::Lt, floor, 0));
  return scalars.add(floor, scalars.cast(roundsUp, scalars[a].type));
}

std::optional<InstrId> importComposite(MapBuilder &scalars, StringRef name,
                                       DType type, ArrayRef<InstrId> args) {
  InstrId a = args.front();
  InstrId b = args.back();
  if (name == "arith.extsi" || name == "arith.sitofp")
    return scalars.cast(asSigned(scalars, a), type);
  if (name == "arith.extui" || name == "arith.uitofp")
    return scalars.cast(asUnsigned(scalars, a), type);
  if (name == "arith.fptoui")
    return scalars.cast(scalars.cast(a, unsignedType(type)), type);
  if (name == "arith.trunci" || name == "arith.index_cast" ||
      name == "arith.index_castui") {
    a = name.ends_with("ui") ? asUnsigned(scalars, a) : asSigned(scalars, a);
    return scalars.cast(
        type == DType::Bool ? scalars.binaryWith(Opcode::And, a, 1) : a, type);
  }
  if (type == DType::Bool)
    return std::nullopt;
  if (name == "arith.divsi")
    return truncatedQuotient(scalars, a, b);
  if (name == "arith.remsi")
    return scalars.binary(
        Opcode::Sub, a,
        scalars.binary(Opcode::Mul, truncatedQuotient(scalars, a, b), b));
  if (name == "arith.ceildivsi" || name == "arith.ceildivui") {
    auto read = name.ends_with("ui") ? asUnsigned : asSigned;
    a = read(scalars, a);
    b = read(scalars, b);
    InstrId floor = scalars.cast(scalars.binary(Opcode::FloorDiv, a, b), type);
    return scalars.add(
        floor,
        scalars.cast(scalars.binaryWith(Opcode::Ne,
                                        scalars.binary(Opcode::Mod, a, b), 0),
                     type));
  }
  if (name == "math.fma")
    return scalars.add(scalars.binary(Opcode::Mul, a, args[1]), b);
  if (name == "math.rsqrt") {
    InstrId root = scalars.make(Opcode::Sqrt, type, a);
    return scalars.binary(Opcode::Div, scalars.integer(1, type), root);
  }
  if (name == "math.fpowi")
    return scalars.binary(Opcode::Pow, a,
                          scalars.cast(asSigned(scalars, b), type));
  if (name == "arith.minnumf" || name == "arith.maxnumf") {
    InstrId both = scalars.binary(
        name == "arith.minnumf" ? Opcode::Min : Opcode::Max, a, b);
    both = scalars.select(scalars.make(Opcode::IsNan, DType::Bool, b), a, both);
    return scalars.select(scalars.make(Opcode::IsNan, DType::Bool, a), b, both);
  }
  return std::nullopt;
}

} // namespace

std::optional<DType> dtypeOfUpstream(Type type) {
  Type element = getElementTypeOrSelf(type);
  return element.isIndex() ? DType::Int64 : dag::dtypeOfElement(element);
}

InstrId importConstant(MapBuilder &scalars, Attribute value, DType dtype) {
  if (auto integer = dyn_cast<IntegerAttr>(value))
    return scalars.integer(integer.getValue().getSExtValue(), dtype);
  auto bitsOf = [](Attribute part) {
    return std::bit_cast<int64_t>(cast<FloatAttr>(part).getValueAsDouble());
  };
  auto parts = dyn_cast<ArrayAttr>(value);
  return scalars.make(Instr{Opcode::Const,
                            dtype,
                            {},
                            bitsOf(parts ? parts[0] : value),
                            parts ? bitsOf(parts[1]) : 0});
}

bool isCombiner(Operation *op) {
  StringRef name = op->getName().getStringRef();
  std::optional<Opcode> opcode = combinerOf(name);
  return opcode && hasTrait(*opcode, rules::Reduces) &&
         (accepts(*opcode, DType::Bool) ||
          !op->getResult(0).getType().isInteger(1));
}

InstrId importReduction(MapBuilder &scalars, Operation *combiner,
                        ArrayRef<InstrId> vars, InstrId term, InstrId start) {
  StringRef name = combiner->getName().getStringRef();
  Opcode opcode = combinerOf(name).value_or(Opcode::Add);
  DType type = scalars[term].type;
  // The start is combined last, so that a start of zero folds away and leaves
  // the form of a matrix product that later passes recognize.
  auto reduce = [&](Opcode op, auto change) {
    InstrId total = change(term);
    for (InstrId var : llvm::reverse(vars))
      total = scalars.reduce(op, var, total);
    return scalars.binary(op, total, change(start));
  };
  if (unsignedOpcodeOf(name))
    return scalars.cast(
        reduce(opcode, [&](InstrId x) { return asUnsigned(scalars, x); }),
        type);
  if (!name.ends_with("numf"))
    return reduce(opcode, std::identity());
  auto isNan = [&](InstrId x) {
    return scalars.make(Opcode::IsNan, DType::Bool, x);
  };
  InstrId neutral = scalars.make(scalar::reductionIdentity(opcode, type));
  InstrId ofNumbers = reduce(
      opcode, [&](InstrId x) { return scalars.select(isNan(x), neutral, x); });
  return scalars.select(reduce(Opcode::And, isNan), start, ofNumbers);
}

std::optional<InstrId> importOperation(MapBuilder &scalars, Operation *op,
                                       ArrayRef<InstrId> args) {
  std::optional<DType> type = op->getNumResults() == 1
                                  ? dtypeOfUpstream(op->getResult(0).getType())
                                  : std::nullopt;
  StringRef name = op->getName().getStringRef();
  if (type && (name == "arith.constant" || name == "complex.constant"))
    return importConstant(scalars, *op->getInherentAttr("value"), *type);
  if (!type || args.empty())
    return std::nullopt;
  if (auto narrowing = dyn_cast<arith::TruncFOp>(op);
      narrowing && narrowing.getRoundingmode().value_or(
                       arith::RoundingMode::to_nearest_even) !=
                       arith::RoundingMode::to_nearest_even)
    return std::nullopt;
  if (auto test = dyn_cast<arith::CmpIOp>(op))
    return compareIntegers(scalars, stringifyEnum(test.getPredicate()), args[0],
                           args[1]);
  if (auto test = dyn_cast<arith::CmpFOp>(op))
    return compareFloats(scalars, stringifyEnum(test.getPredicate()), args[0],
                         args[1]);
  // Only the bitwise operations mean the same on a Bool as on an i1.
  bool isOnBools = scalars[args.back()].type == DType::Bool;
  if (std::optional<Opcode> opcode = opcodeOf(name)) {
    if (isOnBools && !accepts(*opcode, DType::Bool))
      return std::nullopt;
    if (*opcode == Opcode::Cast && *type == DType::Bool)
      return std::nullopt;
    return scalars.make(*opcode, *type, args);
  }
  if (std::optional<Opcode> opcode = unsignedOpcodeOf(name);
      opcode && !isOnBools) {
    InstrId left = asUnsigned(scalars, args[0]);
    return scalars.cast(
        scalars.binary(*opcode, left, asUnsigned(scalars, args[1])), *type);
  }
  return importComposite(scalars, name, *type, args);
}

} // namespace dagplan::upstream
