// Declares the plan dialect, and the questions that passes ask about its IR.

#pragma once

#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Format/Plan.h"

namespace dagplan::plan {

/// A struct of the plan format with its JSON, by which MLIR hashes and compares
/// the attributes that hold it.
template <typename Struct>
struct Hashed {
  Hashed() = default;
  Hashed(Struct from);

  bool operator==(const Hashed &other) const { return json == other.json; }
  // NOLINTNEXTLINE(readability-identifier-naming): LLVM looks for this name.
  friend llvm::hash_code hash_value(const Hashed &hashed) {
    return llvm::hash_value(hashed.json);
  }

  Struct record;
  std::string json;
};

/// Converts attributes to the structs of the plan format that they stand for.
template <typename Attr>
auto toRecords(llvm::ArrayRef<Attr> attrs) {
  auto records = llvm::map_range(attrs, std::mem_fn(&Attr::toRecord));
  return std::vector(records.begin(), records.end());
}

/// Converts structs of the plan format to a list of `Element`s.
template <typename Attr, typename Element = Attr>
auto toAttrs(mlir::MLIRContext *context, const auto &records) {
  return llvm::map_to_vector(records, [&](const auto &record) -> Element {
    return Attr::get(context, record);
  });
}

/// What an action does to a buffer. On a rank with GPUs, a `HostWrite` leaves
/// the new value in the host's memory, and a `Write` leaves it on a device.
enum class Effect : uint8_t { Read, Write, HostWrite };
using EffectVisitor = llvm::function_ref<void(mlir::Value buffer, Effect)>;

bool isBufferType(mlir::Type type);

} // namespace dagplan::plan

#define GET_ATTRDEF_CLASSES
#include "dagplan/Dialect/Plan/PlanAttrs.h.inc"
#include "dagplan/Dialect/Plan/PlanDialect.h.inc"
#include "dagplan/Dialect/Plan/PlanInterfaces.h.inc"
#define GET_OP_CLASSES
#include "dagplan/Dialect/Plan/PlanOps.h.inc"

namespace dagplan::plan {

/// Returns a buffer's size, with any padding of its layout tiles.
int64_t bytesOf(mlir::Value buffer);

/// Returns the code of an external C or CUDA kernel, or null for any other.
ExternKernelAttr externCodeOf(mlir::Attribute kernel);
bool runsOnDevice(mlir::Attribute kernel);

// PlanBase.td says what these attributes on other dialects' ops mean.
constexpr dag::Mark<PlanDialect::CheckpointAttrHelper> checkpointMark;
constexpr dag::Mark<PlanDialect::RankCheckpointAttrHelper> rankCheckpointMark;
constexpr dag::Mark<PlanDialect::SummaryAttrHelper> summaryMark;
constexpr dag::Mark<PlanDialect::WholeShapeAttrHelper> wholeShapeMark;

/// Returns the number of ranks in the job if the module holds one rank that is
/// planned apart, and 0 if it holds a whole job.
inline int64_t apartWorldSize(mlir::ModuleOp module) {
  return dag::apartWorldSizeMark.valueOf(module).value_or(0);
}

} // namespace dagplan::plan
