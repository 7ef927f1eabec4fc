// Lays out the values that a row kernel keeps between sweeps, in each thread's
// private memory or in its warp's shared memory.

#pragma once

#include "DeviceKernelBuilder.h"
#include "RowSchedule.h"

namespace dagplan::conversion {

class LocalArrays {
public:
  LocalArrays(const RowSchedule &schedule, DeviceKernelBuilder &kernel)
      : schedule(schedule), kernel(kernel), expr(kernel.nest()) {}

  /// Returns the element at `indices`. Unless the value is shared, that element
  /// must be the one in the thread's own `slot`.
  InstrId at(mlir::Value array, llvm::ArrayRef<InstrId> indices, InstrId slot) {
    const RowDomain &domain = schedule.producers.at(array)->domain;
    DeviceKernelBuilder::Local local = localOf(array, domain);
    InstrId outer = outerPosition(array, indices);
    if (domain.inner.extent == 1)
      return kernel.at(local, outer);
    if (!isShared(array))
      return kernel.at(
          local, expr.scaleAdd(outer, domain.slots(schedule.lanes), slot));
    InstrId row =
        expr.binaryWith(Opcode::FloorDiv, kernel.laneInWarp(), schedule.lanes);
    InstrId inner = indices[llvm::countr_zero(domain.inner.variable)];
    return kernel.at(
        local, expr.scaleAdd(row, sharedRowElements(domain),
                             expr.scaleAdd(outer, domain.inner.extent, inner)));
  }

  /// Returns the indices on the outer axes of `array`, flattened to one number.
  InstrId outerPosition(mlir::Value array, llvm::ArrayRef<InstrId> indices) {
    const RowDomain &domain = schedule.producers.at(array)->domain;
    auto outer = llvm::map_to_vector(domain.outer, [&](Dimension dimension) {
      return indices[llvm::countr_zero(dimension.variable)];
    });
    return expr.flatten(outer, domain.outerShape());
  }

private:
  bool isShared(mlir::Value array) const {
    return schedule.memory.at(array) == LocalMemory::Shared;
  }

  /// A row's length is padded to an odd multiple of the lanes, so that the rows
  /// start in different banks of shared memory.
  int64_t sharedRowElements(const RowDomain &domain) const {
    int64_t elements = domain.outerSize() * domain.inner.extent;
    return schedule.lanes *
           (llvm::divideCeilSigned(elements, schedule.lanes) | 1);
  }

  DeviceKernelBuilder::Local localOf(mlir::Value array,
                                     const RowDomain &domain) {
    auto [entry, isNew] = locals.try_emplace(array);
    if (isNew)
      entry->second = kernel.createLocal(
          dag::dtypeOf(array),
          isShared(array)
              ? warpSize / schedule.lanes * sharedRowElements(domain)
              : domain.outerSize() * domain.slots(schedule.lanes),
          isShared(array));
    return entry->second;
  }

  const RowSchedule &schedule;
  DeviceKernelBuilder &kernel;
  scalar::Simplifier &expr;
  llvm::DenseMap<mlir::Value, DeviceKernelBuilder::Local> locals;
};

} // namespace dagplan::conversion
