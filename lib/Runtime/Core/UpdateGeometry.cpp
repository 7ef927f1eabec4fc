// Flattens the axes before and after the updated one.

#include "UpdateGeometry.h"

#include "dagplan/Support/Fail.h"

using namespace dagplan::format;

namespace dagplan::runtime {

UpdateGeometry::UpdateGeometry(const RankPlan &plan, const Update &update)
    : update(update) {
  const Buffer &array = plan.buffers[update.array];
  const Buffer &rows = plan.buffers[update.rows];
  extent = array.shape[update.axis];
  count = rows.shape[update.axis];
  if (byteSize(rows) > 0) {
    blocks = 1;
    for (int64_t axis = 0; axis < update.axis; ++axis)
      blocks *= array.shape[axis];
    rowBytes = byteSize(rows) / blocks / count;
  }
  DType startType = plan.buffers[update.start].dtype;
  startBytes = itemSize(startType);
  bitsAboveSign = isSigned(startType) ? 64 - 8 * startBytes : 0;
}

void UpdateGeometry::refuse(int64_t start) const {
  fail(update.where, ": the start ", start, " is out of range: ", count,
       " rows from there do not fit in ", extent, " along axis ", update.axis);
}

} // namespace dagplan::runtime
