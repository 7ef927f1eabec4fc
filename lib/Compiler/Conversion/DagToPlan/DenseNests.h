// Declares the parts of a loop nest whose vectors run along the lines of an
// array, which dense groups and wavefronts have in common.

#pragma once

#include "DenseTiling.h"
#include "LoopKernelBuilder.h"

namespace dagplan::conversion {

/// Returns whether vectors should run along a reduction, and not along the
/// line.
bool leavesVectorsToReductions(const fusion::Reads &reads,
                               const DenseTiling &tiling);

/// Cuts a dense group into stages. Products of one matrix with several vectors
/// share one, so that they read the matrix only once.
std::vector<Stage> cutDenseGroup(llvm::ArrayRef<dag::MapOp> maps,
                                 const DenseTiling &tiling,
                                 const Machine &machine);

int64_t chooseLanes(const Stage &stage, const fusion::MapBody &body,
                    const DenseTiling &tiling, const Machine &machine);

/// Divides the lines among spans that each get a nest.
llvm::SmallVector<Span, 2> spansOf(const Stage &stage,
                                   const fusion::MapBody &body,
                                   const DenseTiling &tiling,
                                   const Machine &machine);

/// Opens the loop over the part of `span` in [lo, hi), which is a tile's
/// segment of a line, and returns the position. The last vector overlaps the
/// one before it.
InstrId loopAlongLine(LoopKernelBuilder &kernel, const DenseTiling &tiling,
                      InstrId lo, InstrId hi, const Span &span);

/// Returns the distance in elements from the start of the current position to a
/// component. It reaches into the next positions if the span mixes components.
InstrId offsetOfComponent(scalar::Simplifier &nest, const Span &span,
                          int64_t component);

/// Returns `indices` with those of a component after the axis of the lines.
/// They are only good for finding an offset in C order.
Indices withComponent(scalar::Simplifier &nest, const Stage &stage,
                      const DenseTiling &tiling, const Span &span,
                      Indices indices, int64_t component);

/// Loads what a read of the span's body yields at these indices, for this
/// component.
using ElementLoader = llvm::function_ref<InstrId(
    const fusion::Read &, llvm::ArrayRef<InstrId>, int64_t)>;

/// Returns the stage's results at the position `indices`, for each component.
llvm::SmallVector<llvm::SmallVector<InstrId>, 1>
computeSpan(LoopKernelBuilder &kernel, const Stage &stage,
            const DenseTiling &tiling, const Span &span, const Indices &indices,
            const Machine &machine, ElementLoader load);

/// Closes the nest of a span, once it has all its stores.
void closeSpan(LoopKernelBuilder &kernel, const Span &span);

} // namespace dagplan::conversion
