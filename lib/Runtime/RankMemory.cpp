#include "RankMemory.h"

#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"

#include <map>

using namespace dagplan::format;

namespace dagplan::runtime {
namespace {

/// Lays regions end to end. Large ones start at different places within 4 KiB,
/// the period of the L1 cache's sets and of false store forwarding, so arrays
/// that are walked in step do not evict each other.
class RegionCursor {
public:
  int64_t add(int64_t bytes) {
    constexpr int64_t period = 4096, stagger = 11 * alignment;
    int64_t start = end;
    if (bytes >= period)
      start = alignUp(end, period) + largeRegions++ * stagger % period;
    end = alignUp(start + bytes, alignment);
    if (end > maxArrayBytes)
      fail("the arrays need more than ", maxArrayBytes, " bytes");
    return start;
  }

  /// With a spare vector's worth, so that the last array is like any other.
  int64_t total() const { return end + alignment; }

private:
  int64_t end = 0, largeRegions = 0;
};

} // namespace

RankMemory::RankMemory(const RankPlan &plan,
                       const std::filesystem::path &folder) {
  std::filesystem::path constantsFile = folder / plan.constantsFile;
  size_t constantBytes =
      plan.constantsFile.empty() ? 0 : file_size(constantsFile);

  RegionCursor cursor;
  int64_t step = cursor.add(sizeof(int64_t));
  int64_t constants = cursor.add(static_cast<int64_t>(constantBytes));
  int64_t arena = cursor.add(plan.arenaBytes);
  std::vector<int64_t> offsets;
  offsets.reserve(plan.buffers.size());
  for (const Buffer &buffer : plan.buffers) {
    if (buffer.space == Space::Input || buffer.space == Space::Output)
      offsets.push_back(cursor.add(byteSize(buffer)));
    else if (buffer.space == Space::Arena)
      offsets.push_back(arena + buffer.offset);
    else if (buffer.space == Space::Constant && byteSize(buffer) > 0)
      offsets.push_back(constants + buffer.offset);
    else
      offsets.push_back(step);
  }

  pages = Pages(cursor.total(), "the arrays");
  stepNumber = reinterpret_cast<int64_t *>(pages.data() + step);
  if (!plan.constantsFile.empty())
    readFileInto(constantsFile, {pages.data() + constants, constantBytes});
  for (int64_t offset : offsets)
    addresses.push_back({{pages.data() + offset, pages.data() + offset}});
  tradeStates(plan);
}

void RankMemory::tradeStates(const RankPlan &plan) {
  std::map<std::string_view, BufferId> inputs, outputs;
  for (const Input &input : plan.inputs)
    inputs[input.name] = input.buffer;
  for (const Output &output : plan.outputs)
    outputs[output.name] = output.buffer;
  for (const State &state : plan.states)
    std::swap(
        addresses[inputs[state.input]].byParity[1],
        addresses[state.copy.value_or(outputs[state.output])].byParity[1]);
}

} // namespace dagplan::runtime
