// Splits groups into independent pieces, and orders those for a lower peak of
// memory.

#include "Schedule.h"
#include "dagplan/Compiler/Transforms/Fusion/DepthFirst.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace dagplan::fusion {
namespace {

using Node = Schedule::Node;
using Group = Schedule::Group;

/// Maps of one group that share no large array with the rest of it.
struct Piece {
  Group maps;
  llvm::SmallSetVector<size_t, 4> producers;
  /// The bytes that the piece leaves in memory, and an estimate of the peak
  /// while it and its producers run.
  int64_t stored = 0, needed = 0;
};

/// Splits a group into pieces. Maps that touch little memory stay together in
/// the first piece.
std::vector<Group> split(const Group &group, const codegen::Machine &machine) {
  // A smaller array stays in the cache, and costs nothing to read twice.
  int64_t minSharedBytes = machine.caches.level1Bytes / 2;
  llvm::IntEqClasses classes(group.size());
  DenseMap<const Node *, unsigned> firstToTouch;
  std::vector<int64_t> touched(group.size());
  for (auto [k, node] : llvm::enumerate(group)) {
    firstToTouch[node] = k;
    touched[k] = node->storedBytes();
    for (auto [value, needsBarrier] : node->inputs) {
      if (value->group != node->group && value->bytes < minSharedBytes)
        continue;
      auto [entry, isNew] = firstToTouch.try_emplace(value, k);
      classes.join(entry->second, k);
      touched[k] += isNew ? value->scratchBytes() : 0;
    }
  }
  classes.compress();
  std::vector<int64_t> totals(classes.getNumClasses());
  for (auto [k, bytes] : llvm::enumerate(touched))
    totals[classes[k]] += bytes;
  std::vector<Group> pieces(totals.size() + 1);
  for (auto [k, node] : llvm::enumerate(group))
    pieces[totals[classes[k]] < machine.costs.groupBytes ? 0 : classes[k] + 1]
        .push_back(node);
  std::erase_if(pieces, [](const Group &piece) { return piece.empty(); });
  return pieces;
}

std::vector<Piece> findPieces(ArrayRef<Group> groups,
                              const codegen::Machine &machine) {
  std::vector<Piece> pieces;
  DenseMap<const Node *, size_t> pieceOf;
  for (const Group &group : groups)
    for (Group &maps : split(group, machine)) {
      Piece piece{std::move(maps)};
      for (const Node *node : piece.maps) {
        pieceOf[node] = pieces.size();
        piece.stored += node->storedBytes();
        for (const Schedule::Edge &input : node->inputs)
          if (auto found = pieceOf.find(input.node);
              found != pieceOf.end() && found->second != pieces.size())
            piece.producers.insert(found->second);
      }
      pieces.push_back(std::move(piece));
    }
  return pieces;
}

/// Orders the pieces depth first, as Sethi and Ullman order expressions for
/// registers. The producer that needs the most memory beyond what it leaves
/// behind goes first.
std::vector<size_t> orderPieces(MutableArrayRef<Piece> pieces) {
  std::vector<SmallVector<size_t>> producers;
  for (Piece &piece : pieces) {
    SmallVector<size_t> &list =
        producers.emplace_back(piece.producers.getArrayRef());
    llvm::sort(list, [&](size_t a, size_t b) {
      return std::pair(pieces[a].stored - pieces[a].needed, a) <
             std::pair(pieces[b].stored - pieces[b].needed, b);
    });
    int64_t held = 0;
    for (size_t producer : list) {
      piece.needed = std::max(piece.needed, held + pieces[producer].needed);
      held += pieces[producer].stored;
    }
    piece.needed = std::max(piece.needed, held + piece.stored);
  }
  return depthFirstOrder(producers);
}

/// Pieces of one group that come out adjacent are joined again.
std::vector<Group> reorder(ArrayRef<Group> groups,
                           const codegen::Machine &machine) {
  std::vector<Piece> pieces = findPieces(groups, machine);
  std::vector<Group> ordered;
  for (size_t k : orderPieces(pieces)) {
    const Group &maps = pieces[k].maps;
    if (ordered.empty() || ordered.back()[0]->group != maps[0]->group)
      ordered.emplace_back();
    llvm::append_range(ordered.back(), maps);
  }
  return ordered;
}

} // namespace

void orderGroups(Schedule &schedule) {
  std::vector<Group> result;
  ArrayRef<Group> rest = schedule.groups;
  while (!rest.empty()) {
    // Messages, updates and external calls keep their places.
    const Node &first = *rest[0][0];
    ArrayRef<Group> run = rest.take_while([&](const Group &group) {
      return group[0]->isMap() && group[0]->part == first.part;
    });
    run = rest.take_front(std::max<size_t>(run.size(), 1));
    rest = rest.drop_front(run.size());
    size_t end = first.group + run.size();
    int64_t goal = run.size() < 2
                       ? -1
                       : peakOf(run, end) - schedule.machine.costs.groupBytes;
    std::vector<Group> ordered;
    if (goal >= 0)
      ordered = reorder(run, schedule.machine);
    llvm::append_range(result, goal >= 0 && peakOf(ordered, end) <= goal
                                   ? ArrayRef(ordered)
                                   : run);
  }
  if (result == schedule.groups)
    return;
  schedule.groups = std::move(result);
  schedule.findReaders();
}

} // namespace dagplan::fusion
