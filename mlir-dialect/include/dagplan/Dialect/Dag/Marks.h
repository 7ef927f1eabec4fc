// Typed access to the marks, which are the attributes that any op of a graph
// may carry. DagAttrs.td declares their names and types, and says what each
// means.

#pragma once

#include "dagplan/Dialect/Dag/DagAttrs.h"

#include "mlir/IR/Dialect.h"
#include "mlir/IR/Operation.h"

#include "dagplan/Dialect/Dag/DagDialect.h.inc"

namespace dagplan::dag {

/// `Declaration` is the class that TableGen generates for one mark. Its own
/// accessors need a lookup of the dialect, which is too slow for every node.
template <typename Declaration>
struct Mark {
  using Attr = decltype(std::declval<Declaration>().getAttr(nullptr));
  static constexpr llvm::StringLiteral name = Declaration::getNameStr();

  /// Returns null if `op` does not have the mark. A declaration may be stored
  /// in the form of the graph format, as version 1 of the dialect did.
  Attr of(mlir::Operation *op) const {
    mlir::Attribute stored = op->getDiscardableAttr(name);
    if constexpr (requires { Attr::from(stored); })
      return stored ? Attr::from(stored) : nullptr;
    else
      return llvm::dyn_cast_if_present<Attr>(stored);
  }
  /// Returns the value of an integer mark.
  std::optional<int64_t> valueOf(mlir::Operation *op) const {
    Attr attr = of(op);
    return attr ? std::optional(attr.getInt()) : std::nullopt;
  }
  void set(mlir::Operation *op, Attr value) const {
    op->setDiscardableAttr(name, value);
  }
  /// Removes the mark and returns it, or returns null.
  Attr take(mlir::Operation *op) const {
    Attr attr = of(op);
    if (attr)
      op->removeDiscardableAttr(name);
    return attr;
  }
};

constexpr Mark<DagDialect::StoredAttrHelper> storedMark;
constexpr Mark<DagDialect::MaterializedAttrHelper> materializedMark;
constexpr Mark<DagDialect::LabelAttrHelper> labelMark;
constexpr Mark<DagDialect::LayoutAttrHelper> layoutMark;
constexpr Mark<DagDialect::StagingAttrHelper> stagingMark;
constexpr Mark<DagDialect::PlacementAttrHelper> placementMark;
constexpr Mark<DagDialect::RowsAttrHelper> rowsMark;
constexpr Mark<DagDialect::SameOnAllRanksAttrHelper> sameOnAllRanksMark;
constexpr Mark<DagDialect::SymbolicAttrHelper> symbolicMark;
constexpr Mark<DagDialect::ExtentUsesAttrHelper> extentUsesMark;
constexpr Mark<DagDialect::EndTileAttrHelper> endTileMark;
constexpr Mark<DagDialect::StagingTileAttrHelper> stagingTileMark;
constexpr Mark<DagDialect::BatchAttrHelper> batchMark;
constexpr Mark<DagDialect::ApartWorldSizeAttrHelper> apartWorldSizeMark;
constexpr Mark<DagDialect::PartAttrHelper> partMark;
constexpr Mark<DagDialect::RowAxisAttrHelper> rowAxisMark;
constexpr Mark<DagDialect::WavefrontAttrHelper> wavefrontMark;
constexpr Mark<DagDialect::GroupedAttrHelper> groupedMark;
constexpr Mark<DagDialect::TracedAttrHelper> tracedMark;
constexpr Mark<DagDialect::InlinedAttrHelper> inlinedMark;
constexpr Mark<DagDialect::NameAttrHelper> nameMark;
constexpr Mark<DagDialect::StepAttrHelper> stepMark;

} // namespace dagplan::dag
