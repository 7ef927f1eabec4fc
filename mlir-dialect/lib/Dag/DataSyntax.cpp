// Parses and prints a constant's data, as a list of elements or as hexadecimal
// bytes.

#include "ScalarSyntax.h"

#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Dialect/Dag/Elements.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace dagplan::dag {
namespace {

constexpr int64_t maxListedElements = 32;

/// The elements, if they are few and a list would give back the same bytes.
std::optional<SmallVector<Instr>> listedElements(DType dtype, StringRef bytes) {
  int64_t count = std::ssize(bytes) / itemSize(dtype);
  if (count > maxListedElements)
    return std::nullopt;
  SmallVector<Instr> elements;
  std::string listed;
  for (int64_t k = 0; k < count; ++k)
    appendElement(listed, elements.emplace_back(elementAt(dtype, bytes, k)));
  return listed == bytes ? std::optional(elements) : std::nullopt;
}

ParseResult parseBytes(AsmParser &parser, DType dtype, std::string &bytes) {
  SMLoc location = parser.getCurrentLocation();
  std::string text;
  if (succeeded(parser.parseOptionalString(&text))) {
    StringRef hex = text;
    if (!hex.consume_front("0x") || hex.size() % 2 != 0 ||
        !llvm::tryGetFromHex(hex, bytes))
      return parser.emitError(location, "expected 0x and pairs of hex digits");
    return success();
  }
  return parser.parseCommaSeparatedList(
      AsmParser::Delimiter::Square, [&]() -> ParseResult {
        Instr element{.op = Opcode::Const, .type = dtype};
        if (parseScalar(parser, element))
          return failure();
        appendElement(bytes, element);
        return success();
      });
}

} // namespace

void DataAttr::print(AsmPrinter &printer) const {
  printer << "<" << shortName(getDtype()) << " ";
  if (auto elements = listedElements(getDtype(), getBytes())) {
    printer << "[";
    llvm::interleaveComma(*elements, printer, [&](const Instr &element) {
      printScalar(printer, element);
    });
    printer << "]>";
  } else {
    printer << "\"0x" << llvm::toHex(getBytes()) << "\">";
  }
}

Attribute DataAttr::parse(AsmParser &parser, Type /*type*/) {
  StringRef name;
  if (parser.parseLess() || parser.parseKeyword(&name))
    return {};
  std::optional<DType> dtype = dtypeOfShortName(name);
  if (!dtype) {
    parser.emitError(parser.getCurrentLocation(), "unknown dtype ") << name;
    return {};
  }
  std::string bytes;
  if (parseBytes(parser, *dtype, bytes) || parser.parseGreater())
    return {};
  return get(parser.getContext(), *dtype, bytes);
}

} // namespace dagplan::dag
