#include "dagplan/PlanFormat/Plan.h"

#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

#include <array>

namespace dagplan::format {

std::string_view spaceName(Space space) {
  constexpr std::array names{"input", "output", "constant",
                             "arena", "tile",   "step"};
  return names[static_cast<size_t>(space)];
}

std::string_view actionName(const Action &action) {
  constexpr std::array names{"group", "copy", "update", "check"};
  static_assert(names.size() == std::variant_size_v<Action>);
  return names[action.index()];
}

int64_t byteSize(const Buffer &buffer) {
  std::optional<int64_t> bytes = checkedBytes(buffer.dtype, buffer.shape);
  if (!bytes)
    fail("node '", buffer.node, "': the size of ",
         describeArray(buffer.dtype, buffer.shape),
         " is negative or overflows");
  return *bytes;
}

std::string describeBuffer(const RankPlan &rank, BufferId id) {
  const Buffer &buffer = rank.buffers[id];
  return concat("buffer ", id, " (", spaceName(buffer.space), " ",
                describeArray(buffer.dtype, buffer.shape),
                buffer.node.empty() ? "" : ", node '" + buffer.node + "'", ")");
}

} // namespace dagplan::format
