// Walks a rank's actions in order, tracking whether each buffer's value is on
// the host or on a GPU.

#include "GpuSchedule.h"

#include <algorithm>
#include <cassert>
#include <utility>

using namespace dagplan::format;

namespace dagplan::runtime::gpu {
namespace {

class Scheduler {
public:
  Scheduler(const Plan &plan, const RankPlan &rank)
      : plan(plan), rank(rank), values(rank.buffers.size()) {
    schedule.mirrored.resize(rank.buffers.size());
    for (BufferId id = 0; id < std::ssize(rank.buffers); ++id)
      if (rank.buffers[id].space == Space::Step)
        writeOnHost(id);
    for (const Input &input : rank.inputs)
      if (input.role == "stream")
        writeOnHost(input.buffer);
    schedule.startsOnHost = schedule.mirrored;
  }

  GpuSchedule run() {
    for (; action < rank.actions.size(); ++action)
      std::visit([&](const auto &kind) { add(kind); }, rank.actions[action]);
    // The tasks that end the step are attributed to its last action.
    action = std::max<size_t>(action, 1) - 1;
    for (const Output &output : rank.outputs)
      readOnDevice(output.buffer);
    for (const State &state : rank.states)
      if (state.copy)
        readOnDevice(static_cast<BufferId>(*state.copy));
    drain();
    assert(segment.empty() && signalledSends.empty());
    return std::move(schedule);
  }

private:
  /// Where a buffer's value is.
  struct Value {
    bool onDevice = true, onHost = false;
    /// The value of `drains` when the buffer's download was added. If there has
    /// been no drain since, a send must wait for that download.
    int64_t downloadedAfter = -1;
    /// If the value came in a message, this is the host task that waited for
    /// it.
    std::optional<size_t> arrival;
  };

  bool isEmpty(BufferId id) const { return byteSize(rank.buffers[id]) == 0; }

  void addToSegment(auto work) { segment.push_back({action, std::move(work)}); }
  void addToHost(auto work) {
    schedule.tasks.push_back({action, std::move(work)});
  }

  void writeOnDevice(BufferId id) { values[id] = {}; }
  void writeOnHost(BufferId id) {
    values[id] = {.onDevice = false, .onHost = true};
    schedule.mirrored[id] = true;
  }

  void readOnDevice(BufferId id) {
    Value &value = values[id];
    if (std::exchange(value.onDevice, true) || isEmpty(id))
      return;
    if (!value.arrival)
      return addToSegment(Upload{id});
    std::get<AwaitMessage>(schedule.tasks[*value.arrival].work)
        .uploads.push_back(id);
  }

  void download(BufferId from, BufferId to, Download &list) {
    schedule.mirrored[to] = values[to].onHost = true;
    if (isEmpty(to))
      return;
    values[to].downloadedAfter = drains;
    list.copies.push_back({from, to});
  }

  void readOnHost(BufferId id, Download &list) {
    if (!values[id].onHost)
      download(id, id, list);
  }

  void addDownloads(Download list) {
    if (!list.copies.empty())
      addToSegment(std::move(list));
  }

  void convert(Conversion conversion) {
    readOnDevice(conversion.from);
    writeOnDevice(conversion.to);
    if (!isEmpty(conversion.to))
      addToSegment(std::move(conversion));
  }

  void launch() {
    if (segment.empty())
      return;
    size_t first = segment.front().action;
    schedule.tasks.push_back({first, LaunchSegment{schedule.segments.size()}});
    schedule.segments.push_back(std::exchange(segment, {}));
    for (HostTask &send : std::exchange(signalledSends, {}))
      schedule.tasks.push_back(std::move(send));
    isBusy = true;
  }

  void drain() {
    launch();
    if (std::exchange(isBusy, false))
      addToHost(Drain{});
    mayHaveFailed = false;
    ++drains;
  }

  void add(const Group &group) {
    if (group.tiles == 0)
      return;
    const Launch &call = group.launches.front();
    if (!plan.kernels[call.kernel].device)
      return addHostGroup(group);
    for (BufferId id : call.reads)
      readOnDevice(id);
    // A kernel may write only part of a buffer, so the rest must be on the GPU.
    for (BufferId id : call.writes) {
      readOnDevice(id);
      writeOnDevice(id);
    }
    addToSegment(&group);
  }

  void addHostGroup(const Group &group) {
    Download list;
    for (BufferId id : group.launches.front().reads)
      readOnHost(id, list);
    addDownloads(std::move(list));
    drain();
    addToHost(RunOnHost{&group});
    for (BufferId id : group.launches.front().writes)
      writeOnHost(id);
  }

  void add(const Copy &copy) {
    convert({copy.from, copy.to, copy.to, rank.buffers[copy.from].layout,
             rank.buffers[copy.to].layout});
  }

  void add(const Update &update) {
    for (BufferId id : {update.array, update.rows, update.start})
      readOnDevice(id);
    writeOnDevice(update.array);
    addToSegment(&update);
    mayHaveFailed = true;
  }

  /// The verifier admits these only in a plan for a CPU.
  void add(const EarlyTiles &) {}

  void add(const Check &check) {
    if (isEmpty(check.failed))
      return;
    readOnDevice(check.failed);
    addToSegment(&check);
    mayHaveFailed = true;
  }

  void stage(const MessagePart &part, Download &list) {
    const Staging &staging = transferOf(rank, part).staging;
    const Layout &own = rank.buffers[part.array].layout;
    if (staging.fill == Fill::Staged)
      return readOnHost(part.staged, list);
    if (own != staging.layout) {
      convert({part.array, part.staged, part.array, own, staging.layout});
      return download(part.staged, part.staged, list);
    }
    readOnDevice(part.array);
    writeOnHost(part.staged);
    download(part.array, part.staged, list);
  }

  void add(const Start &start) {
    const Message &message = rank.messages[start.message];
    if (message.direction == Direction::Receive) {
      // Once a receive starts, its upload may overwrite its buffers on the GPU
      // at any time, so earlier work that uses that memory must be done.
      drain();
      return addToHost(StartMessage{start.message});
    }
    Download list;
    bool waits = mayHaveFailed;
    for (const MessagePart &part : message.parts) {
      stage(part, list);
      waits |= values[part.staged].downloadedAfter == drains;
    }
    addDownloads(std::move(list));
    if (!waits)
      return addToHost(StartMessage{start.message});
    addToSegment(Signal{start.message});
    signalledSends.push_back({action, StartMessage{start.message, true}});
  }

  void add(const Wait &wait) {
    launch();
    addToHost(AwaitMessage{wait.message});
    const Message &message = rank.messages[wait.message];
    if (message.direction == Direction::Send)
      return;
    for (const MessagePart &part : message.parts) {
      writeOnHost(part.staged);
      values[part.staged].arrival = schedule.tasks.size() - 1;
      if (part.staged != part.array)
        convert({part.staged, part.array, part.array,
                 transferOf(rank, part).staging.layout,
                 rank.buffers[part.array].layout});
    }
  }

  const Plan &plan;
  const RankPlan &rank;
  GpuSchedule schedule;
  size_t action = 0;
  std::vector<Value> values;
  /// The segment that is not launched yet, and the sends that it will signal.
  Segment segment;
  std::vector<HostTask> signalledSends;
  /// Whether, since the last drain, a segment was launched, and whether a check
  /// or an update was added.
  bool isBusy = false, mayHaveFailed = false;
  int64_t drains = 0;
};

} // namespace

GpuSchedule scheduleRank(const Plan &plan, const RankPlan &rank) {
  return Scheduler(plan, rank).run();
}

} // namespace dagplan::runtime::gpu
