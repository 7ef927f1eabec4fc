// Prints numbers in the shortest form that reads back with the same bits, and
// parses them.

#include "ScalarSyntax.h"

#include "llvm/Support/Format.h"

#include <bit>
#include <charconv>
#include <cmath>

using namespace mlir;

namespace dagplan::dag {
namespace {

constexpr std::array<StringRef, 13> shortNames{
    "bool", "i8",  "i16", "i32", "i64", "u8",  "u16",
    "u32",  "u64", "f32", "f64", "c64", "c128"};

constexpr double plainNan = std::numeric_limits<double>::quiet_NaN();

void printReal(raw_ostream &os, int64_t bits, DType type) {
  auto value = std::bit_cast<double>(bits);
  if (std::isnan(value) && bits != std::bit_cast<int64_t>(plainNan)) {
    os << llvm::format_hex(bits, 18, /*Upper=*/true);
    return;
  }
  std::array<char, 32> buffer{};
  auto shortest = [&](auto number) {
    char *end =
        std::to_chars(buffer.data(), buffer.data() + buffer.size(), number).ptr;
    return StringRef(buffer.data(), end - buffer.data());
  };
  StringRef text = shortest(value);
  if (type == DType::Float32) {
    // The parser rounds twice, which the shorter form may not survive.
    double parsed = 0;
    text = shortest(static_cast<float>(value));
    if (text.getAsDouble(parsed) || static_cast<float>(parsed) != value)
      text = shortest(value);
  }
  // MLIR's lexer takes a number for a float only if it has a decimal point.
  StringRef digits = text.take_until([](char c) { return c == 'e'; });
  os << digits << (digits.contains('.') || !std::isfinite(value) ? "" : ".0")
     << text.drop_front(digits.size());
}

ParseResult parseReal(AsmParser &parser, DType type, int64_t &bits) {
  bool negative = succeeded(parser.parseOptionalMinus());
  double value = 0;
  if (succeeded(parser.parseOptionalKeyword("inf")))
    value = std::numeric_limits<double>::infinity();
  else if (succeeded(parser.parseOptionalKeyword("nan")))
    value = plainNan;
  else if (parser.parseFloat(value))
    return failure();
  if (type == DType::Float32 && !std::isnan(value))
    value = static_cast<float>(value);
  bits = std::bit_cast<int64_t>(negative ? -value : value);
  return success();
}

ParseResult parseInteger(AsmParser &parser, DType type, int64_t &value) {
  SMLoc location = parser.getCurrentLocation();
  APInt parsed;
  if (parser.parseInteger(parsed))
    return failure();
  // `true` is one bit wide, and every other literal has a sign bit.
  if (parsed.getBitWidth() == 1)
    parsed = parsed.zext(2);
  unsigned bits = type == DType::Bool ? 1 : 8 * itemSize(type);
  if (isSigned(type) ? !parsed.isSignedIntN(bits)
                     : parsed.isNegative() || !parsed.isIntN(bits))
    return parser.emitError(location)
           << "the value is out of range for " << dtypeName(type);
  value = parsed.sextOrTrunc(64).getSExtValue();
  return success();
}

} // namespace

StringRef shortName(DType type) {
  return shortNames[static_cast<size_t>(type)];
}

std::optional<DType> dtypeOfShortName(StringRef name) {
  const auto *found = llvm::find(shortNames, name);
  if (found == shortNames.end())
    return std::nullopt;
  return static_cast<DType>(found - shortNames.begin());
}

void printScalar(AsmPrinter &printer, const Instr &constant) {
  raw_ostream &os = printer.getStream();
  if (isComplex(constant.type)) {
    printReal(os << "(", constant.imm, realType(constant.type));
    printReal(os << ", ", constant.imag, realType(constant.type));
    os << ")";
  } else if (isFloat(constant.type)) {
    printReal(os, constant.imm, constant.type);
  } else if (constant.type == DType::Bool) {
    os << (constant.imm != 0 ? "true" : "false");
  } else if (isUnsigned(constant.type)) {
    os << static_cast<uint64_t>(constant.imm);
  } else {
    os << constant.imm;
  }
}

ParseResult parseScalar(AsmParser &parser, Instr &constant) {
  DType type = realType(constant.type);
  if (isComplex(constant.type))
    return failure(
        parser.parseLParen() || parseReal(parser, type, constant.imm) ||
        parser.parseComma() || parseReal(parser, type, constant.imag) ||
        parser.parseRParen());
  return isFloat(type) ? parseReal(parser, type, constant.imm)
                       : parseInteger(parser, type, constant.imm);
}

} // namespace dagplan::dag
