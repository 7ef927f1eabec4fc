// Registers the dialect, and defines and verifies its attributes.

#include "FieldAttrs.h"
#include "Upgrade.h"
#include "dagplan/Support/Error.h"
#include "dagplan/Verify/CheckPlacement.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace dagplan::plan {

template <typename Struct>
Hashed<Struct>::Hashed(Struct from)
    : record(std::move(from)), json(toJson(record)) {}

template struct Hashed<format::RankCheckpoint>;
template struct Hashed<format::JobCheckpoint>;
template struct Hashed<MessageSummary>;

namespace {

template <typename Attr>
Attribute parseRecord(AsmParser &parser) {
  Attribute fields;
  std::remove_cvref_t<decltype(Attr().toRecord())> record;
  auto emitError = [&] { return parser.emitError(parser.getNameLoc()); };
  if (parser.parseLess() || parser.parseAttribute(fields) ||
      parser.parseGreater() || failed(readRecord(fields, record, emitError)))
    return {};
  return Attr::get(parser.getContext(), std::move(record));
}

/// Prints each kernel and transfer record once, at the top of the file.
struct Aliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Attribute attr, raw_ostream &os) const override {
    if (isa<TransferAttr>(attr))
      os << "transfer";
    else if (attr.getAbstractAttribute().getName().ends_with("_kernel"))
      os << "kernel";
    else
      return AliasResult::NoAlias;
    return AliasResult::FinalAlias;
  }
};

} // namespace
} // namespace dagplan::plan

#include "dagplan/Dialect/Plan/PlanDialect.cpp.inc"
#include "dagplan/Dialect/Plan/PlanInterfaces.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "dagplan/Dialect/Plan/PlanAttrs.cpp.inc"

namespace dagplan::plan {

void PlanDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "dagplan/Dialect/Plan/PlanAttrs.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "dagplan/Dialect/Plan/PlanOps.cpp.inc"
      >();
  addInterfaces<Aliases, VersionInterface>();
}

LogicalResult PlanDialect::verifyOperationAttribute(Operation *op,
                                                    NamedAttribute attribute) {
  StringRef name = attribute.getName();
  Attribute value = attribute.getValue();
  auto emitError = [&] { return op->emitOpError() << name << ": "; };
  // Version 1 has dictionaries, on ops for which there is no hook to upgrade.
  if (name == checkpointMark.name && isa<DictionaryAttr>(value)) {
    if (format::JobCheckpoint job; isa<ModuleOp>(op))
      return readRecord(value, job, emitError);
    if (format::RankCheckpoint rank; isa<dag::RankOp, RankOp>(op))
      return readRecord(value, rank, emitError);
  }
  auto is = [&](auto mark) { return name == mark.name && mark.of(op); };
  if (auto end = dyn_cast<dag::MessageOpInterface>(op);
      end && is(wholeShapeMark)) {
    auto tiles = dyn_cast<RankedTensorType>(end.getPayload().getType());
    if (!tiles || tiles.getRank() != 2 * wholeShapeMark.of(op).size())
      return emitError() << "the array needs two axes for each of its extents";
    return success();
  }
  if ((isa<ModuleOp>(op) && (is(checkpointMark) || is(summaryMark))) ||
      (isa<dag::RankOp>(op) && is(rankCheckpointMark)) ||
      (isa<SendOp, RecvOp>(op) && is(wholeShapeMark)))
    return success();
  return emitError() << "the op takes no attribute of this name and type";
}

LogicalResult DevicesAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                  ArrayRef<int64_t> grid, int64_t pageBytes) {
  try {
    placement::countPositions(grid);
    placement::checkPageBytes(pageBytes);
  } catch (const Error &error) {
    return emitError() << error.what();
  }
  return success();
}

ExternKernelAttr externCodeOf(Attribute kernel) {
  auto onGpu = dyn_cast<GpuExternKernelAttr>(kernel);
  return onGpu ? onGpu.getCode() : dyn_cast<ExternKernelAttr>(kernel);
}

bool runsOnDevice(Attribute kernel) {
  return isa<DeviceKernelAttr, GpuExternKernelAttr>(kernel);
}

} // namespace dagplan::plan
