// Runs the tiles of a group on the workers. A CPU plan spends nearly all its
// time here.

#include "Runtime/Core/Processor.h"
#include "Task.h"

#include <algorithm>
#include <cassert>
#include <numeric>
#include <span>
#include <utility>

using namespace dagplan::format;

namespace dagplan::runtime {
namespace {

struct Call {
  KernelFunction function;
  const uint64_t *args;
};

/// The launches of a group, with their arguments.
class CallTable {
public:
  CallTable(const TaskContext &context, const Group &group,
            const EarlyTiles *early = nullptr)
      : memory(context.memory) {
    std::vector<size_t> starts;
    for (const Launch &launch : group.launches) {
      starts.push_back(args.size());
      for (const std::vector<BufferId> *list : {&launch.reads, &launch.writes})
        for (BufferId id : *list) {
          if (early && std::ranges::count(early->withheld, id))
            id = early->zeros;
          addBuffer(context.plan.buffers[id], id);
        }
      args.insert(args.end(), launch.parameters.begin(),
                  launch.parameters.end());
    }
    for (size_t k = 0; k < starts.size(); ++k)
      calls.push_back({context.kernels.function(group.launches[k].kernel),
                       args.data() + starts[k]});
  }

  /// Updates the addresses of the buffers that have moved since the last step.
  void refresh(int64_t step) {
    follow(inputsAndOutputs, step);
    if (std::exchange(arena, memory.arena()) != memory.arena())
      follow(inArena, step);
  }

  std::vector<Call> calls;

private:
  /// Each entry is a position in `args` and the buffer whose address goes
  /// there.
  using Uses = std::vector<std::pair<size_t, const Address *>>;

  void addBuffer(const Buffer &buffer, BufferId id) {
    if (buffer.space == Space::Arena)
      inArena.emplace_back(args.size(), &memory[id]);
    if (buffer.space == Space::Input || buffer.space == Space::Output)
      inputsAndOutputs.emplace_back(args.size(), &memory[id]);
    args.push_back(buffer.space == Space::Tile
                       ? buffer.offset
                       : reinterpret_cast<uint64_t>(memory[id].at(0)));
  }

  void follow(const Uses &uses, int64_t step) {
    // Storing an unchanged address would evict its cache line from the other
    // threads' caches.
    for (auto [position, address] : uses)
      if (auto now = reinterpret_cast<uint64_t>(address->at(step));
          args[position] != now)
        args[position] = now;
  }

  const CpuMemory &memory;
  std::vector<uint64_t> args;
  Uses inputsAndOutputs, inArena;
  const char *arena = nullptr;
};

/// MPI moves a large message only while it is called, so the stepping thread
/// calls it between tiles.
int64_t tilesBetweenPolls(const Group &group) {
  constexpr double period = 10e-6;
  double seconds = std::max(estimateSeconds(group), period);
  return 1 + static_cast<int64_t>(static_cast<double>(group.tiles) * period /
                                  seconds);
}

class GroupTask final : public Task {
public:
  GroupTask(const TaskContext &context, const Group &group)
      : context(context), group(group), table(context, group),
        threads(
            context.workers.threadsFor(estimateSeconds(group), group.tiles)),
        tilesPerPoll(tilesBetweenPolls(group)) {
    for (const Launch &launch : group.launches)
      longestWarmUp = std::max(longestWarmUp, launch.warmUp.value_or(0));
    if (longestWarmUp > 0)
      nextTiles.resize(context.workers.size());
    if (context.scanner)
      scans = context.scanner->scansOf(group);
    if (context.profile)
      ticks.assign(context.workers.size(),
                   std::vector<uint64_t>(group.launches.size()));
  }

  bool run(int64_t step) override {
    table.refresh(step);
    runRange(table, 0, group.tiles, step,
             [&](int64_t tile) { return tile >= earlyEnd || !isEarly[tile]; });
    earlyEnd = 0;
    return true;
  }

  /// Returns the task that runs these tiles of this group ahead of it.
  std::unique_ptr<Task> makeEarlyTask(const EarlyTiles &early) {
    earlyTable.emplace(context, group, &early);
    isEarly.resize(group.tiles);
    for (size_t k = 0; k < early.runs.size(); k += 2)
      std::fill(isEarly.begin() + early.runs[k],
                isEarly.begin() + early.runs[k + 1], true);
    std::vector<int64_t> receives;
    for (const Action *action = &context.plan.actions[early.group];
         std::get_if<EarlyTiles>(action) != &early; --action)
      if (const auto *wait = std::get_if<Wait>(action);
          wait &&
          context.plan.messages[wait->message].direction == Direction::Receive)
        receives.push_back(wait->message);
    return makeTaskOf(
        [this, receives](int64_t step) { runEarly(receives, step); });
  }

  void describe(ActionProfile &profile) const override {
    profile.threads = threads;
    std::vector<double> sums(group.launches.size());
    for (const std::vector<uint64_t> &ofThread : ticks)
      for (size_t k = 0; k < sums.size(); ++k)
        sums[k] += static_cast<double>(ofThread[k]);
    double total = std::max(std::reduce(sums.begin(), sums.end()), 1.0);
    for (size_t k = 0; k < sums.size(); ++k)
      profile.launches[k].seconds = profile.seconds * sums[k] / total;
  }

private:
  /// Reading the clock costs as much as a small launch, so few tiles are timed.
  static constexpr int64_t samplingPeriod = 13;

  /// Runs early tiles only for as long as it must, because the tiles of a group
  /// share more cache lines when they run in order.
  void runEarly(std::span<const int64_t> receives, int64_t step) {
    constexpr int64_t pollsPerBatch = 4;
    earlyTable->refresh(step);
    auto isDone = [&](int64_t message) {
      return context.messages.isDone(message);
    };
    earlyEnd = 0;
    while (earlyEnd < group.tiles && !std::ranges::all_of(receives, isDone)) {
      int64_t end = std::min(earlyEnd + pollsPerBatch * tilesPerPoll * threads,
                             group.tiles);
      runRange(*earlyTable, earlyEnd, end, step,
               [&](int64_t tile) { return isEarly[tile]; });
      earlyEnd = end;
    }
  }

  void runRange(const CallTable &calls, int64_t first, int64_t last,
                int64_t step, auto isWanted) {
    bool polls = context.messages.hasMessagesInFlight();
    int64_t tilesSincePoll = 0;
    std::ranges::fill(nextTiles, 0);
    auto body = [&](int64_t begin, int64_t end, int thread) {
      char *scratch = context.workers.scratch(thread);
      if (longestWarmUp > 0 && std::exchange(nextTiles[thread], end) != begin)
        warmUp(begin, scratch);
      for (int64_t tile = first + begin; tile < first + end; ++tile) {
        if (!isWanted(tile))
          continue;
        runTile(calls.calls, tile, thread, scratch, step);
        if (polls && thread == 0 && ++tilesSincePoll == tilesPerPoll) {
          tilesSincePoll = 0;
          context.messages.progress();
        }
      }
      fenceBypassingStores();
    };
    context.workers.pool().run(last - first, threads, body);
    if (polls)
      context.messages.progress();
  }

  /// Fills a thread's scratch with what `first` reads of the tiles before it.
  void warmUp(int64_t first, char *scratch) const {
    assert(!earlyTable && "a group with warm-ups has no early tiles");
    for (int64_t back = std::min(longestWarmUp, first); back > 0; --back)
      for (size_t k = 0; k < table.calls.size(); ++k)
        if (group.launches[k].warmUp >= back)
          table.calls[k].function(table.calls[k].args, scratch, first - back);
  }

  void runTile(std::span<const Call> calls, int64_t tile, int thread,
               char *scratch, int64_t step) {
    if (context.profile && (tile + step) % samplingPeriod == 0)
      runTimed(calls, tile, thread);
    else
      for (const Call &call : calls)
        call.function(call.args, scratch, tile);
    for (const TileScan &scan : scans)
      scan.run(tile, step);
  }

  void runTimed(std::span<const Call> calls, int64_t tile, int thread) {
    uint64_t before = readTicks();
    for (size_t k = 0; k < calls.size(); ++k) {
      calls[k].function(calls[k].args, context.workers.scratch(thread), tile);
      uint64_t after = readTicks();
      ticks[thread][k] += after - before;
      before = after;
    }
  }

  const TaskContext &context;
  const Group &group;
  CallTable table;
  std::optional<CallTable> earlyTable;
  /// The early tiles below `earlyEnd` have already run in this step.
  std::vector<bool> isEarly;
  int64_t earlyEnd = 0;
  std::span<const TileScan> scans;
  int threads;
  int64_t tilesPerPoll;
  int64_t longestWarmUp = 0;
  /// The tile with which each thread can go on without a warm-up.
  std::vector<int64_t> nextTiles;
  /// The sampled ticks, by thread and launch.
  std::vector<std::vector<uint64_t>> ticks;
};

} // namespace

std::unique_ptr<Task> makeTask(const TaskContext &context, const Group &group) {
  return std::make_unique<GroupTask>(context, group);
}

std::unique_ptr<Task> makeTask(const TaskContext &context,
                               const EarlyTiles &early) {
  return static_cast<GroupTask &>(*context.tasks[early.group])
      .makeEarlyTask(early);
}

} // namespace dagplan::runtime
