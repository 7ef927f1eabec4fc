// Parses and verifies transfer records and the messages that carry them.

#include "dagplan/Dialect/Plan/PlanOps.h"

#include "dagplan/Support/Error.h"
#include "dagplan/Verify/Verify.h"

using namespace mlir;

namespace dagplan::plan {
namespace {

format::Transfer makeRecord(int64_t id, int64_t src, int64_t dst, Attribute tag,
                            Type array, StagingAttr staging, int64_t message,
                            int64_t offset, int64_t bytes) {
  auto type = cast<MemRefType>(array);
  auto text = dyn_cast<StringAttr>(tag);
  return {id,
          src,
          dst,
          text ? format::Tag(text.str()) : cast<IntegerAttr>(tag).getInt(),
          type.getShape().vec(),
          *dag::dtypeOfElement(type.getElementType()),
          {{staging.getTile().vec()}, staging.getFill()},
          message,
          offset,
          bytes};
}

LogicalResult verifyHasMessage(Operation *action) {
  if (!action->getOperand(0).getDefiningOp<MessageOp>())
    return action->emitOpError("needs the result of a plan.message");
  return success();
}

} // namespace

Attribute StagingAttr::parse(AsmParser &parser, Type) {
  auto missing = [&](StringRef what) {
    parser.emitError(parser.getCurrentLocation(), "invalid_record: expected ")
        << what;
    return Attribute();
  };
  SmallVector<int64_t> tile;
  if (parser.parseLess())
    return {};
  if (succeeded(parser.parseOptionalKeyword("tile"))) {
    if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
          return parser.parseInteger(tile.emplace_back());
        }))
      return {};
    if (tile.empty())
      return missing("a tile with at least one axis");
  } else if (parser.parseOptionalKeyword("dense")) {
    return missing("a layout: dense or a tile");
  }
  StringRef fill;
  if (parser.parseOptionalComma() ||
      parser.parseOptionalKeyword(&fill, {"copy", "staged"}))
    return missing("a fill: copy or staged");
  if (parser.parseGreater())
    return {};
  return get(parser.getContext(), tile,
             fill == "copy" ? format::Fill::Copy : format::Fill::Staged);
}

void StagingAttr::print(AsmPrinter &printer) const {
  printer << "<" << format::describeLayout({getTile().vec()}) << ", "
          << format::fillName(getFill()) << ">";
}

TransferAttr TransferAttr::get(MLIRContext *context,
                               const format::Transfer &record) {
  Builder builder(context);
  const auto *text = std::get_if<std::string>(&record.tag);
  return get(
      context, record.id, record.src, record.dst,
      text ? Attribute(builder.getStringAttr(*text))
           : builder.getI64IntegerAttr(std::get<int64_t>(record.tag)),
      MemRefType::get(record.shape, dag::elementType(context, record.dtype)),
      StagingAttr::get(context, record.staging.layout.tile,
                       record.staging.fill),
      record.message, record.offset, record.bytes);
}

format::Transfer TransferAttr::toRecord() const {
  return makeRecord(getId(), getSrc(), getDst(), getTag(), getArray(),
                    getStaging(), getMessage(), getOffset(), getBytes());
}

LogicalResult TransferAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                   int64_t id, int64_t src, int64_t dst,
                                   Attribute tag, Type array,
                                   StagingAttr staging, int64_t message,
                                   int64_t offset, int64_t bytes) {
  auto number = dyn_cast<IntegerAttr>(tag);
  if (!isa<StringAttr>(tag) &&
      !(number && number.getType().isSignlessInteger(64)))
    return emitError() << "invalid_record: the tag is no string or i64";
  if (!isBufferType(array))
    return emitError() << "invalid_record: " << array << " is no buffer type";
  try {
    format::verifyTransfer(
        makeRecord(id, src, dst, tag, array, staging, message, offset, bytes));
  } catch (const Error &error) {
    return emitError() << error.what();
  }
  return success();
}

LogicalResult MessageOp::verify() {
  if (!sends() && getDirection() != "receive")
    return emitOpError("invalid_record: it must \"send\" or \"receive\"");
  if (getRecords().empty() || getRecords().size() != getArrays().size() ||
      getArrays().size() != getStaged().size() ||
      (getReasons() && getReasons()->size() != getArrays().size()))
    return emitOpError("invalid_record: it needs at least one record, and for "
                       "each an array and a staging buffer");
  int64_t end = 0;
  for (auto [record, array] :
       llvm::zip(getRecords().getAsRange<TransferAttr>(), getArrays())) {
    if (record.getArray() != array.getType())
      return emitOpError("invalid_record: transfer ")
             << record.getId() << " is of " << record.getArray() << ", not "
             << array.getType();
    if (record.getOffset() != alignUp(end, format::alignment) ||
        record.getOffset() > maxArrayBytes)
      return emitOpError("transfer_bounds: transfer ")
             << record.getId() << " is at offset " << record.getOffset()
             << ", expected " << alignUp(end, format::alignment);
    end = record.getOffset() + record.getBytes();
  }
  return success();
}

LogicalResult StartOp::verify() { return verifyHasMessage(*this); }
LogicalResult WaitOp::verify() { return verifyHasMessage(*this); }

} // namespace dagplan::plan
