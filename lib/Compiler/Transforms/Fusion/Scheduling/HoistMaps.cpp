// Moves maps into earlier groups where that frees more memory than it takes, as
// when a sum can absorb its terms early.

#include "Frontier.h"
#include "dagplan/Compiler/Scalar/Scopes.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace dagplan::fusion {
namespace {

using Node = Schedule::Node;
using Group = Schedule::Group;

/// These keep the time linear. They limit how often a map is tried, and how
/// many readers are looked at each time.
constexpr int maxTries = 32;
constexpr size_t maxReaders = 64;
/// A move must free this many bytes for each that it adds to the traffic.
constexpr double bytesForTraffic = 4;

/// Ready maps that would join the open group together.
class Move {
public:
  Move(const Frontier &frontier, Group candidates)
      : maps(std::move(candidates)), frontier(frontier) {
    llvm::sort(maps, [&](const Node *a, const Node *b) {
      return frontier.comesBefore(*a, *b);
    });
    for (Node *map : maps) {
      for (const Schedule::Edge &input : map->inputs)
        ++values[input.node].uses;
      values[map].isMoved = true;
    }
    dropUselessMaps();
    for (const auto &[node, value] : values) {
      if (value.isMoved && isKept(*node))
        taken += node->scratchBytes();
      else if (frontier.isPlaced(*node) && !isKept(*node))
        (frontier.isInOpenGroup(*node) ? neverStored : freed) +=
            node->scratchBytes();
    }
  }

  int64_t gain() const { return neverStored + freed - taken; }
  /// Returns the bytes that the move adds to the memory while the group runs.
  int64_t growth() const { return taken - neverStored; }

  int64_t addedTraffic() const {
    int64_t added = 0;
    for (const auto &[node, value] : values)
      if (value.isMoved || value.uses > 0)
        added +=
            node->bytes * (node->readers.size() <= maxReaders
                               ? tripsOf(*node, true) - tripsOf(*node, false)
                               : !frontier.isTouched(*node));
    return added;
  }

  Group maps;

private:
  struct Value {
    /// The number of uses by the maps that move.
    int uses = 0;
    bool isMoved = false;
    /// The fewest bytes that must be kept in order to have the value later.
    int64_t worth = 0;
  };

  /// Whether a later group still reads it after the move.
  bool isKept(Node &node) const {
    return frontier.laterUses(node) > values.lookup(&node).uses;
  }

  /// Returns the bytes that it would take to keep the inputs of `map` as well.
  int64_t worthOfInputs(const Node &map) const {
    llvm::SmallPtrSet<Node *, 4> seen;
    int64_t bytes = 0;
    for (auto [producer, needsBarrier] : map.inputs)
      if (!isKept(*producer) && seen.insert(producer).second)
        bytes += frontier.isPlaced(*producer) ? producer->scratchBytes()
                                              : values.lookup(producer).worth;
    return bytes;
  }

  /// Going backwards, leaves a map where it is if moving it takes as much
  /// memory as it frees.
  void dropUselessMaps() {
    for (Node *map : maps)
      values[map].worth = std::min(map->scratchBytes(), worthOfInputs(*map));
    for (Node *map : llvm::reverse(maps)) {
      if (values[map].uses > 0 || worthOfInputs(*map) > map->scratchBytes())
        continue;
      values[map].isMoved = false;
      for (const Schedule::Edge &input : map->inputs)
        --values[input.node].uses;
    }
    std::erase_if(maps, [&](Node *map) { return !values[map].isMoved; });
  }

  /// Returns how often an array is written or read, counting each group at most
  /// once.
  int64_t tripsOf(Node &array, bool isAfter) const {
    auto groupOf = [&](Node *node) {
      return isAfter && values.lookup(node).isMoved ? frontier.openGroup()
                                                    : node->group;
    };
    llvm::SmallDenseSet<size_t, 8> groups{groupOf(&array)};
    for (auto [reader, needsBarrier] : array.readers)
      groups.insert(groupOf(reader));
    return groups.size() > 1 || !array.isTemporary ? groups.size() : 0;
  }

  const Frontier &frontier;
  llvm::MapVector<Node *, Value> values;
  int64_t taken = 0, neverStored = 0, freed = 0;
};

/// Goes through the groups in order. At each, it tries the maps that could free
/// a temporary which the group touches.
class Hoister {
public:
  Hoister(const Schedule &schedule, int64_t peak, double storeCost)
      : original(schedule.groups), frontier(schedule), peak(peak),
        costs(schedule.machine.costs), storeCost(storeCost),
        tries(schedule.nodes.size()) {
    for (const Group &group : original) {
      int64_t bytes = storedBefore.back();
      for (const Node *node : group)
        bytes += node->storedBytes();
      storedBefore.push_back(bytes);
    }
  }

  std::vector<Group> run() {
    for (auto [number, group] : llvm::enumerate(original)) {
      for (Node *node : group)
        if (!frontier.isPlaced(*node))
          frontier.place(*node);
      SmallVector<Node *> arrays = frontier.touched();
      const Node &first = *group[0];
      part = first.part;
      ++round;
      forEachLastReader(arrays, [&](const Node &, Node &reader) {
        if (reader.tiling == first.tiling)
          tryMove(reader, 1);
      });
      frontier.closeGroup();
      if (isa<dag::MessageOpInterface>(first.op))
        continue;
      // A new group pays only if much else would be stored before the reader
      // runs in its old place.
      forEachLastReader(arrays, [&](const Node &array, Node &reader) {
        if (array.bytes >= costs.groupBytes &&
            2 * (storedBefore[reader.group] - storedBefore[number + 1]) >=
                array.bytes &&
            tryMove(reader, costs.groupBytes))
          frontier.closeGroup();
      });
    }
    return frontier.takeGroups();
  }

  /// The maps that moved, each with its new part.
  std::vector<std::pair<Node *, int64_t>> newParts;

private:
  struct AttemptCount {
    int count = 0;
    int64_t lastRound = 0;
  };

  bool canFree(const Node &array) const {
    return array.isTemporary && array.readers.size() <= maxReaders &&
           frontier.hasOnlyReadyUses(array);
  }

  void forEachLastReader(ArrayRef<Node *> arrays,
                         function_ref<void(const Node &, Node &)> visit) {
    for (const Node *array : arrays)
      if (canFree(*array))
        for (auto [reader, needsBarrier] : array->readers)
          if (!frontier.isPlaced(*reader))
            visit(*array, *reader);
  }

  /// Counts a try of `map`, and returns whether it was still allowed one in
  /// this round.
  bool claim(const Node &map) {
    AttemptCount &own = tries[map.number];
    return std::exchange(own.lastRound, round) != round &&
           own.count++ < maxTries;
  }

  /// Returns the ready maps that are connected with `first` by what they read,
  /// compute or could free. The list is empty if a map that they need has used
  /// up its tries.
  Group findCandidates(Node &first) {
    if (!claim(first))
      return {};
    llvm::SmallSetVector<Node *, 16> found;
    found.insert(&first);
    auto addReaders = [&](const Node &array) {
      for (auto [reader, needsBarrier] : array.readers)
        if (reader->tiling == first.tiling && frontier.isReady(*reader) &&
            claim(*reader))
          found.insert(reader);
    };
    for (size_t k = 0; k < found.size(); ++k) {
      addReaders(*found[k]);
      for (auto [producer, needsBarrier] : found[k]->inputs)
        if (frontier.isPlaced(*producer)) {
          if (canFree(*producer))
            addReaders(*producer);
        } else if (found.insert(producer) && !claim(*producer)) {
          return {};
        }
    }
    return {found.begin(), found.end()};
  }

  /// Whether the move brings in too much work from later parts. Such work
  /// delays this part's sends, and no longer overlaps with messages.
  bool delaysMessages(const Move &move) const {
    double cost = 0;
    for (const Node *map : move.maps)
      if (map->part != part)
        cost += double(dag::sizeOf(map->map())) *
                scalar::Scopes(exprOf(map->map())).cost();
    return cost * sizeof(double) > costs.read * storeCost * double(move.gain());
  }

  bool tryMove(Node &first, int64_t minGain) {
    Group candidates = findCandidates(first);
    if (candidates.empty())
      return false;
    Move move(frontier, std::move(candidates));
    if (move.gain() < minGain || frontier.liveBytes() + move.growth() > peak ||
        bytesForTraffic * double(move.addedTraffic()) >
            storeCost * double(move.gain()) ||
        delaysMessages(move))
      return false;
    for (Node *map : move.maps) {
      frontier.place(*map);
      newParts.emplace_back(map, part);
    }
    return true;
  }

  ArrayRef<Group> original;
  Frontier frontier;
  int64_t peak;
  codegen::Costs costs;
  double storeCost;
  std::vector<AttemptCount> tries;
  /// The number of groups of `original` that have been visited.
  int64_t round = 0;
  /// For each group of `original`, the total bytes that the groups before it
  /// store.
  std::vector<int64_t> storedBefore{0};
  /// The part of the open group.
  int64_t part = 0;
};

} // namespace

void hoistMaps(Schedule &schedule, double storeCost) {
  int64_t peak = peakOf(schedule.groups);
  if (peak == 0)
    return;
  Hoister hoister(schedule, peak, storeCost);
  std::vector<Group> hoisted = hoister.run();
  // A move is judged only where it is made and may cost more later on, so the
  // result is kept only if its peak is no higher.
  if (peakOf(hoisted) <= peak) {
    schedule.groups = std::move(hoisted);
    for (auto [map, part] : hoister.newParts)
      map->part = part;
  }
  schedule.numberGroups();
}

} // namespace dagplan::fusion
