// Parses and prints the parts of ops that a declarative format cannot describe.

#include "OpSyntax.h"

#include "dagplan/Dialect/Dag/DagOps.h"

using namespace mlir;

namespace dagplan::dag {
namespace {

constexpr std::array<StringRef, 3> roleNames{"in", "out", "scalar"};

ParseResult parseIndexEntry(OpAsmParser &parser, Attribute &entry) {
  if (parser.parseOptionalKeyword("from"))
    return parseTag(parser, entry);
  std::array<int64_t, 3> slice{};
  if (parser.parseInteger(slice[0]) || parser.parseKeyword("count") ||
      parser.parseInteger(slice[1]) || parser.parseKeyword("step") ||
      parser.parseInteger(slice[2]))
    return failure();
  entry = parser.getBuilder().getDenseI64ArrayAttr(slice);
  return success();
}

} // namespace

void printOrigin(OpAsmPrinter &printer, Operation * /*op*/, StringAttr file,
                 ArrayAttr states) {
  if (!file.empty())
    printer << " file " << file;
  if (!states.empty())
    printer << " states " << states;
}

ParseResult parseOrigin(OpAsmParser &parser, StringAttr &file,
                        ArrayAttr &states) {
  file = parser.getBuilder().getStringAttr("");
  states = parser.getBuilder().getArrayAttr({});
  return failure(
      (!parser.parseOptionalKeyword("file") && parser.parseAttribute(file)) ||
      (!parser.parseOptionalKeyword("states") &&
       parser.parseAttribute(states)));
}

void printIndex(OpAsmPrinter &printer, Operation *op, ArrayAttr index) {
  printer << "[";
  llvm::interleaveComma(index, printer, [&](Attribute entry) {
    if (auto slice = dyn_cast<DenseI64ArrayAttr>(entry))
      printer << "from " << slice[0] << " count " << slice[1] << " step "
              << slice[2];
    else
      printTag(printer, op, entry);
  });
  printer << "]";
}

ParseResult parseIndex(OpAsmParser &parser, ArrayAttr &index) {
  SmallVector<Attribute> entries;
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
        return parseIndexEntry(parser, entries.emplace_back());
      }))
    return failure();
  index = parser.getBuilder().getArrayAttr(entries);
  return success();
}

void printTag(OpAsmPrinter &printer, Operation * /*op*/, Attribute tag) {
  printer.printAttributeWithoutType(tag);
}

ParseResult parseTag(OpAsmParser &parser, Attribute &tag) {
  if (std::string text; !parser.parseOptionalString(&text)) {
    tag = parser.getBuilder().getStringAttr(text);
    return success();
  }
  int64_t number = 0;
  if (parser.parseInteger(number))
    return failure();
  tag = parser.getBuilder().getI64IntegerAttr(number);
  return success();
}

void ParamAttr::print(AsmPrinter &printer) const {
  printer << "<" << roleNames[static_cast<size_t>(getRole())] << " "
          << getName() << " : " << Type(getArrayType()) << ">";
}

Attribute ParamAttr::parse(AsmParser &parser, Type /*type*/) {
  StringRef role;
  std::string name;
  RankedTensorType type;
  if (parser.parseLess() || parser.parseKeyword(&role) ||
      parser.parseString(&name) || parser.parseColonType(type) ||
      parser.parseGreater())
    return {};
  const auto *found = llvm::find(roleNames, role);
  if (found == roleNames.end()) {
    parser.emitError(parser.getNameLoc(), "expected in, out or scalar");
    return {};
  }
  return get(parser.getContext(),
             static_cast<ParamRole>(found - roleNames.begin()),
             parser.getBuilder().getStringAttr(name), type);
}

} // namespace dagplan::dag
