// Checks each action alone: its ids, and the spaces and shapes of its buffers.

#include "VerifyRank.h"

#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <set>

namespace dagplan::format {
namespace {

class ActionVerifier {
public:
  ActionVerifier(const Plan &plan, const RankPlan &rank)
      : plan(plan), rank(rank) {
    std::set<std::string_view> names;
    for (const State &state : rank.states)
      names.insert(state.input);
    for (const Input &input : rank.inputs)
      if (names.contains(input.name))
        stateInputs.insert(input.buffer);
  }

  void operator()(const Group &group) const {
    for (const Launch &launch : group.launches) {
      verifyLaunch(launch);
      if (launch.warmUp && (*launch.warmUp < 1 || *launch.warmUp > group.tiles))
        fail("a launch has a warm-up of ", *launch.warmUp,
             " tiles, expected 1 to ", group.tiles);
      for (BufferId id : launch.writes)
        if (launch.footprint && rank.buffers[id].space == Space::Output)
          verifyFootprint(*launch.footprint, group.tiles, id);
    }
    if (group.tiles >= 0 && group.tiles <= maxTiles)
      return;
    std::string result = "it";
    if (!group.launches.empty() && !group.launches.back().writes.empty())
      result = describe(group.launches.back().writes.back());
    fail("the work for ", result, " has ", group.tiles,
         " tiles, and the limit is ", maxTiles);
  }

  void operator()(const Copy &copy) const {
    const Buffer &from = global(copy.from), &to = global(copy.to);
    expectWritable(copy.to);
    bool dense = from.layout.isDense() && to.layout.isDense();
    if (copy.from == copy.to || from.dtype != to.dtype ||
        (dense ? byteSize(from) != byteSize(to) : from.shape != to.shape))
      fail("cannot copy ", describe(copy.from), " to ", describe(copy.to));
  }

  void operator()(const Update &update) const {
    for (BufferId id : {update.array, update.rows, update.start})
      expectDense(id);
    const Buffer &array = global(update.array), &rows = global(update.rows);
    if (!stateInputs.contains(update.array))
      expectWritable(update.array);
    const Buffer &start = global(update.start);
    if (!isInteger(start.dtype) || byteSize(start) != itemSize(start.dtype))
      fail("its start is ", describe(update.start), ", expected one integer");
    bool fits = rows.dtype == array.dtype &&
                rows.shape.size() == array.shape.size() && update.axis >= 0 &&
                update.axis < std::ssize(array.shape);
    for (int64_t axis = 0; fits && axis < std::ssize(array.shape); ++axis)
      fits = axis == update.axis ? rows.shape[axis] <= array.shape[axis]
                                 : rows.shape[axis] == array.shape[axis];
    if (!fits)
      fail(describe(update.rows), " does not fit ", describe(update.array),
           " along axis ", update.axis);
  }

  void operator()(const Check &check) const {
    expectDense(check.failed);
    if (global(check.failed).dtype != DType::Bool)
      fail("it tests ", describe(check.failed), ", expected bools");
  }

  void operator()(const EarlyTiles &early) const {
    if (plan.gpu)
      fail("it cannot be in a CUDA plan");
    if (early.group < 0 || early.group >= std::ssize(rank.actions) ||
        !std::holds_alternative<Group>(rank.actions[early.group]))
      fail("action ", early.group, " is not a group");
    const auto &group = std::get<Group>(rank.actions[early.group]);
    for (const Launch &launch : group.launches)
      if (launch.warmUp)
        fail("action ", early.group,
             " has a warm-up, so its tiles are not independent");
    int64_t tiles = group.tiles;
    if (early.runs.empty() || early.runs.size() % 2 != 0 ||
        !std::ranges::is_sorted(early.runs) || early.runs.front() < 0 ||
        early.runs.back() > tiles)
      fail("its runs are not in order within ", tiles, " tiles");
    for (BufferId id : early.withheld)
      global(id);
    if (global(early.zeros).space != Space::Constant)
      fail("its zeros are ", describe(early.zeros), ", expected a constant");
  }

  void operator()(const Start &start) const { expectMessage(start.message); }
  void operator()(const Wait &wait) const { expectMessage(wait.message); }

private:
  std::string describe(BufferId id) const { return describeBuffer(rank, id); }

  const Buffer &global(BufferId id) const {
    if (checkedBuffer(rank, id).space == Space::Tile)
      fail("it uses ", describe(id), " outside a group");
    return rank.buffers[id];
  }

  void expectMessage(int64_t index) const {
    if (index < 0 || index >= std::ssize(rank.messages))
      fail("invalid_record: there is no message at position ", index);
  }

  void expectDense(BufferId id) const {
    if (!checkedBuffer(rank, id).layout.isDense())
      fail("it uses ", describe(id), ", which is not dense");
  }

  void expectWritable(BufferId id) const {
    Space space = checkedBuffer(rank, id).space;
    if (space != Space::Output && space != Space::Arena && space != Space::Tile)
      fail("it writes ", describe(id), ", which is read-only");
  }

  /// The tiles' starts must rise, and lie within the buffer.
  void verifyFootprint(const Footprint &footprint, int64_t tiles,
                       BufferId id) const {
    auto [blocks, stride, segments, segment] = footprint;
    const Buffer &buffer = rank.buffers[id];
    int64_t elements = byteSize(buffer) / itemSize(buffer.dtype);
    if (std::min({blocks, stride, segments, segment, tiles, elements}) < 1 ||
        elements % blocks != 0 || segments - 1 > (stride - 1) / segment ||
        (tiles - 1) / segments >
            (elements / blocks - (tiles - 1) % segments * segment) / stride ||
        (tiles - 1) % segments * segment > elements / blocks)
      fail("the footprint of a launch does not fit ", describe(id));
  }

  void verifyLaunch(const Launch &launch) const {
    if (launch.kernel < 0 || launch.kernel >= std::ssize(plan.kernels))
      fail("there is no kernel ", launch.kernel);
    const Kernel &kernel = plan.kernels[launch.kernel];
    auto expectCount = [&](int64_t found, int64_t expected, const char *what) {
      if (found != expected)
        fail("a launch of kernel ", launch.kernel, " has ", found, " ", what,
             ", expected ", expected);
    };
    expectCount(std::ssize(launch.reads), kernel.reads, "reads");
    expectCount(std::ssize(launch.writes), kernel.writes, "writes");
    expectCount(std::ssize(launch.parameters), kernel.parameters, "parameters");
    for (BufferId id : launch.reads)
      checkedBuffer(rank, id);
    for (BufferId id : launch.writes)
      expectWritable(id);
  }

  const Plan &plan;
  const RankPlan &rank;
  std::set<BufferId> stateInputs;
};

} // namespace

void verifyActions(const Plan &plan, const RankPlan &rank) {
  ActionVerifier verifier(plan, rank);
  for (size_t k = 0; k < rank.actions.size(); ++k)
    withErrorContext(
        [&] {
          return concat("action ", k, " (", actionName(rank.actions[k]), ")");
        },
        [&] { std::visit(verifier, rank.actions[k]); });
}

} // namespace dagplan::format
