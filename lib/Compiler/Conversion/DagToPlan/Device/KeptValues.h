#pragma once

#include "DeviceDraft.h"
#include "Sweeps.h"

namespace dagplan::conversion {

/// Where the values of a row kernel wait for the later sweeps that read them.
class KeptValues {
public:
  KeptValues(const RowSchedule &schedule, DeviceDraft &kernel)
      : schedule(schedule), kernel(kernel), expr(kernel.sweep()) {}

  /// The element at `indices`, which is in the thread's own `slot` unless the
  /// value is shared.
  InstrId at(mlir::Value array, llvm::ArrayRef<InstrId> indices, InstrId slot) {
    const RowDomain &domain = schedule.producers.at(array)->domain;
    DeviceDraft::Local local = localOf(array, domain);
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

  /// The indices on the outer axes of any value of the kernel, as one number.
  InstrId outerPosition(mlir::Value array, llvm::ArrayRef<InstrId> indices) {
    const RowDomain &domain = schedule.producers.at(array)->domain;
    auto outer = llvm::map_to_vector(domain.outer, [&](Dimension dimension) {
      return indices[llvm::countr_zero(dimension.variable)];
    });
    return expr.flatten(outer, domain.outerShape());
  }

private:
  bool isShared(mlir::Value array) const {
    return schedule.keeping.at(array) == Keeping::Shared;
  }

  /// An odd multiple of the lanes, so that the rows start in different banks.
  int64_t sharedRowElements(const RowDomain &domain) const {
    int64_t elements = domain.outerSize() * domain.inner.extent;
    return schedule.lanes *
           (llvm::divideCeilSigned(elements, schedule.lanes) | 1);
  }

  DeviceDraft::Local localOf(mlir::Value array, const RowDomain &domain) {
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
  DeviceDraft &kernel;
  scalar::Simplifier &expr;
  llvm::DenseMap<mlir::Value, DeviceDraft::Local> locals;
};

} // namespace dagplan::conversion
