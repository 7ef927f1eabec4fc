// Counts the work of each launch, and encodes it and the origins of buffers and
// messages as the lists that Emit/WriteNotes.cpp describes.

#include "GroupNotes.h"

#include "LaunchShares.h"
#include "dagplan/Compiler/Conversion/DagToPlan/StorageChoice.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"
#include "dagplan/Compiler/Transforms/Fusion/Tracing.h"
#include "dagplan/Dialect/Plan/LocationNotes.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

class NoteList {
public:
  explicit NoteList(MLIRContext *context) : builder(context) {}

  NoteList &operator<<(Attribute note) {
    notes.push_back(note ? note : builder.getStringAttr(""));
    return *this;
  }
  NoteList &operator<<(int64_t number) {
    return *this << builder.getI64IntegerAttr(number);
  }
  NoteList &operator<<(const std::string &text) {
    return *this << builder.getStringAttr(text);
  }
  NoteList &operator<<(const plan::Source &source) {
    return *this << source.id << source.label << source.line;
  }

  void attachTo(Operation *op) const {
    op->setLoc(plan::withNotes(op->getLoc(), notes));
  }

private:
  Builder builder;
  SmallVector<Attribute, 8> notes;
};

/// Limits a count to what a double holds exactly, as JSON's readers need.
int64_t capped(double flops) {
  return static_cast<int64_t>(std::min(flops, 0x1p52));
}

double countFlops(const Expr &expr, dag::MapOp map) {
  scalar::Scopes scopes(expr);
  double trips = 0;
  for (auto [id, instr] : llvm::enumerate(expr.instrs))
    if (instr.op == Opcode::Reduce ||
        (!hasTrait(instr.op, rules::Structural) && isInexact(instr.type)))
      trips += scopes.tripsOf(instr.op == Opcode::Reduce ? instr.args[0] : id) *
               (instr.op == Opcode::MulAdd ? 2 : 1);
  return trips * double(dag::sizeOf(map));
}

/// Reductions that share a CPU's kernel compute their common terms once.
double countFlopsTogether(ArrayRef<dag::MapOp> reductions) {
  MapBuilder scalars(dag::shapeOf(reductions[0]->getResult(0)));
  auto results = llvm::map_to_vector(reductions, [&](dag::MapOp map) {
    return scalars.instantiate(map, scalars.indices());
  });
  return countFlops(scalars.body(results).expr, reductions[0]);
}

int64_t partOf(Operation *op) { return dag::partMark.valueOf(op).value_or(0); }

/// Records how many elements of each node `launch` computes. Maps of one shape
/// that read an inlined node at the same place share its value, so it counts
/// once.
void traceWork(plan::LaunchOp launch, ArrayRef<dag::MapOp> maps) {
  Builder builder(launch);
  SmallVector<Attribute> entries;
  auto add = [&](Attribute id, Attribute kind, double elements) {
    entries.push_back(builder.getAttr<plan::WorkAttr>(
        cast<StringAttr>(id), kind, builder.getF64FloatAttr(elements)));
  };
  DenseSet<std::pair<Attribute, ArrayRef<int64_t>>> seen;
  for (dag::MapOp map : maps) {
    auto size = static_cast<double>(dag::sizeOf(map));
    if (!onlyReadsItsNode(map))
      add(builder.getStringAttr(dag::nodeId(map.getLoc())), map.getExprAttr(),
          scalar::hasReduction(exprOf(map)) ? 0 : size);
    if (auto places = dag::inlinedMark.of(map))
      for (auto place : places.getAsRange<dag::InlinedAttr>())
        if (seen.insert({place, dag::shapeOf(map)}).second)
          add(place.getNode(), builder.getUnitAttr(),
              size * place.getTrips().getValueAsDouble());
  }
  launch.setComputesAttr(builder.getArrayAttr(entries));
}

/// A value can also be in memory because the lowering cut its group into
/// several kernels.
std::string reasonToStore(Operation &op) {
  StorageChoice choice = storageChoiceFor(op);
  return choice.level == StorageLevel::Global ? choice.reason
                                              : "a later kernel reads it";
}

} // namespace

void noteWork(plan::LaunchOp launch, ArrayRef<dag::MapOp> maps,
              const Machine &machine) {
  shareLaunch(launch, maps, machine);
  llvm::SmallMapVector<Attribute, double, 4> lines;
  llvm::SmallDenseMap<std::pair<Attribute, Type>, double, 32> counted;
  double flops = 0;
  for (dag::MapOp map : maps) {
    auto [entry, isNew] =
        counted.try_emplace({map.getExprAttr(), map.getType()});
    if (isNew)
      entry->second = countFlops(exprOf(map), map);
    flops += entry->second;
    if (StringAttr line = plan::sourceOf(map.getLoc()).line)
      lines[line] += entry->second;
  }
  if (!machine.gpu && maps.size() > 1 && flops > 0 &&
      exprOf(maps[0]).root().op == Opcode::Reduce) {
    double together = countFlopsTogether(maps);
    for (double &share : lines.values())
      share *= together / flops;
    flops = together;
  }
  NoteList notes(launch.getContext());
  notes << plan::sourceOf(launch.getLoc()).id << partOf(maps[0])
        << std::ssize(maps) << capped(flops);
  for (auto [line, share] : lines)
    notes << line << capped(share);
  notes.attachTo(launch);

  auto group = launch->getParentOfType<plan::GroupOp>();
  group.setFlops(capped(double(group.getFlops()) + flops));
  if (dag::tracedMark.of(dag::groupOf(maps[0])->getParentOp()))
    traceWork(launch, maps);
}

void noteNode(plan::LaunchOp launch, Operation *node, int64_t flops) {
  NoteList notes(launch.getContext());
  notes << plan::sourceOf(node->getLoc()).id << partOf(node) << 1 << flops;
  if (StringAttr line = plan::sourceOf(node->getLoc()).line; line && flops > 0)
    notes << line << flops;
  notes.attachTo(launch);
  if (auto group = launch->getParentOfType<plan::GroupOp>(); flops > 0)
    group.setFlops(capped(double(group.getFlops()) + double(flops)));
}

void noteContents(const Buffers &buffers) {
  DenseMap<Operation *, SmallVector<Operation *, 1>> held;
  for (auto [array, buffer] : buffers.contents())
    held[buffer.getDefiningOp()].push_back(array.getDefiningOp());
  for (auto &[buffer, arrays] : held) {
    NoteList notes(buffer->getContext());
    for (Operation *array : arrays)
      notes << plan::sourceOf(array->getLoc())
            << dag::describeType(array->getResult(0).getType())
            << reasonToStore(*array);
    notes.attachTo(buffer);
  }
}

void noteMessages(plan::RankOp rank) {
  NoteList notes(rank.getContext());
  auto add = [&](Operation &op, int64_t sends, Attribute peer, Attribute tag) {
    notes << sends << peer << int64_t{isa<StringAttr>(tag)} << tag
          << partOf(&op) << plan::sourceOf(op.getLoc());
  };
  for (Operation &op : *rank.getBody()) {
    if (auto send = dyn_cast<plan::SendOp>(op))
      add(op, 1, send.getPeerAttr(), send.getTag());
    else if (auto recv = dyn_cast<plan::RecvOp>(op))
      add(op, 0, recv.getPeerAttr(), recv.getTag());
  }
  notes.attachTo(rank);
}

} // namespace dagplan::conversion
