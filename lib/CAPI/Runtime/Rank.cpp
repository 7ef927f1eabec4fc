// Implements the functions of dagplan-c/Job.h that describe and bind a rank's
// inputs and outputs.

#include "Handles.h"

#include "dagplan/Support/Spelling.h"

#include <algorithm>

using namespace dagplan;
using namespace dagplan::capi;
using namespace dagplan::format;

namespace {

const RankPlan &planOf(const DagplanRank *rank) {
  return notNull(rank, "rank")->rank->plan();
}

DagplanPort portOf(const RankPlan &plan, const auto &end, DagplanRole role) {
  if (end.name.find('\0') != std::string::npos)
    fail("the name that starts with '", end.name.c_str(),
         "' has a zero byte, which would end a string of C");
  const Buffer &buffer = plan.buffers[end.buffer];
  return {end.name.c_str(),
          DagplanDType(buffer.dtype),
          buffer.shape.size(),
          buffer.shape.data(),
          static_cast<size_t>(byteSize(buffer)),
          role};
}

DagplanRole roleOf(const RankPlan &plan, const Input &input) {
  if (input.role == "stream")
    return DagplanStream;
  return std::ranges::count(plan.states, input.name, &State::input) > 0
             ? DagplanState
             : DagplanPlain;
}

template <typename End>
size_t find(const std::vector<End> &ends, std::string_view kind,
            const char *name) {
  auto found = std::ranges::find(ends, notNull(name, "name"), &End::name);
  if (found != ends.end())
    return found - ends.begin();
  Spelling spelling(name);
  for (const End &end : ends)
    spelling.consider(end.name);
  fail("there is no ", kind, " '", name, "'", spelling.didYouMean());
}

} // namespace

size_t dagplanRankInputCount(const DagplanRank *rank) {
  return rank ? rank->rank->plan().inputs.size() : 0;
}

size_t dagplanRankOutputCount(const DagplanRank *rank) {
  return rank ? rank->rank->plan().outputs.size() : 0;
}

DagplanStatus *dagplanRankGetInput(const DagplanRank *rank, size_t index,
                                   DagplanPort *out) {
  return guarded([&] {
    const RankPlan &plan = planOf(rank);
    const Input &input = elementAt(plan.inputs, index, "input");
    *notNull(out, "out") = portOf(plan, input, roleOf(plan, input));
  });
}

DagplanStatus *dagplanRankGetOutput(const DagplanRank *rank, size_t index,
                                    DagplanPort *out) {
  return guarded([&] {
    const RankPlan &plan = planOf(rank);
    *notNull(out, "out") =
        portOf(plan, elementAt(plan.outputs, index, "output"), DagplanPlain);
  });
}

DagplanStatus *dagplanRankFindInput(const DagplanRank *rank, const char *name,
                                    size_t *index) {
  return guarded([&] {
    *notNull(index, "index") = find(planOf(rank).inputs, "input", name);
  });
}

DagplanStatus *dagplanRankFindOutput(const DagplanRank *rank, const char *name,
                                     size_t *index) {
  return guarded([&] {
    *notNull(index, "index") = find(planOf(rank).outputs, "output", name);
  });
}

DagplanStatus *dagplanRankBindInput(DagplanRank *rank, size_t index,
                                    const DagplanArray *array) {
  return guarded([&] {
    elementAt(planOf(rank).inputs, index, "input");
    rank->rank->bindInput(index, toView(array));
  });
}

DagplanStatus *dagplanRankBindOutput(DagplanRank *rank, size_t index,
                                     void *data, size_t bytes) {
  return guarded([&] {
    elementAt(planOf(rank).outputs, index, "output");
    rank->rank->bindOutput(index,
                           {static_cast<char *>(data), data ? bytes : 0});
  });
}

DagplanStatus *dagplanRankReadOutput(const DagplanRank *rank, size_t index,
                                     DagplanArray *out) {
  return guarded([&] {
    const RankPlan &plan = planOf(rank);
    const Output &output = elementAt(plan.outputs, index, "output");
    DagplanPort port = portOf(plan, output, DagplanPlain);
    *notNull(out, "out") = {port.dtype, port.axes, port.shape,
                            rank->rank->output(output.name).bytes.data()};
  });
}
