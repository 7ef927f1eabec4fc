// The size of a tensor, and the shape in which a tiled array lies in memory.

#include "dagplan/Format/Placement/Problem.h"

#include "dagplan/Format/Placement/Errors.h"

#include <algorithm>

namespace dagplan::placement {

int64_t Tensor::bytes() const {
  if (std::ranges::count(shape, 0) > 0)
    return 0;
  int64_t bytes = itemBytes;
  for (int64_t extent : shape)
    bytes *= extent;
  return bytes;
}

Tensor storedTensor(Extents shape, Extents tile, int64_t itemBytes) {
  Tensor tensor{{shape.begin(), shape.end()}, itemBytes};
  for (size_t d = 0; d < tile.size(); ++d) {
    tensor.shape[d] = divideUp(shape[d], tile[d]);
    tensor.shape.push_back(tile[d]);
  }
  return tensor;
}

} // namespace dagplan::placement
