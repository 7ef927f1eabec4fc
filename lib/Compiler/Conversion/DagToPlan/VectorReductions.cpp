// Joins nested reductions, and splits the innermost into one over vectors and
// one over their lanes.

#include "VectorReductions.h"

#include "DenseTiling.h"
#include "dagplan/Compiler/Scalar/Arithmetic.h"
#include "dagplan/Compiler/Scalar/Scopes.h"

#include <bit>

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

/// Returns whether `vars` are used in `term` only as the last indices of reads,
/// in this order, where all but the first have `extents`.
bool areLastIndices(const MapBuilder &scalars, InstrId term,
                    ArrayRef<InstrId> vars, ArrayRef<int64_t> extents) {
  SmallVector<InstrId> stack{term};
  llvm::SmallDenseSet<InstrId, 16> seen;
  while (!stack.empty()) {
    InstrId id = stack.pop_back_val();
    if (llvm::is_contained(vars, id))
      return false;
    if (!seen.insert(id).second)
      continue;
    ArrayRef<InstrId> args = scalars[id].args;
    if (scalars[id].op == Opcode::At && args.take_back(vars.size()) == vars &&
        dag::shapeOf(scalars.arrayOf(scalars[id])).take_back(extents.size()) ==
            extents)
      args = args.drop_back(vars.size());
    llvm::append_range(stack, args);
  }
  return true;
}

/// Joins as many as possible of the innermost reductions that `root` consists
/// of.
InstrId joinInnermost(MapBuilder &scalars, InstrId root) {
  auto op = Opcode(scalars[root].imm);
  Indices vars;
  InstrId term = root;
  for (; scalars[term].op == Opcode::Reduce && Opcode(scalars[term].imm) == op;
       term = scalars[term].args[1])
    vars.push_back(scalars[term].args[0]);
  if (vars.size() < 2)
    return root;
  // The reductions from `first` on are joined.
  size_t first = vars.size() - 1;
  Shape extents;
  for (; first > 0; --first) {
    const Instr &var = scalars[vars[first]];
    Shape longer{scalars.constantInteger(var.args[1]).value_or(0)};
    longer.append(extents);
    if (scalars.constantInteger(var.args[0]) != 0 || longer[0] < 1 ||
        longer[0] > rules::maxTensorBytes / llvm::product_of(extents) ||
        !areLastIndices(scalars, term, ArrayRef(vars).drop_front(first - 1),
                        longer))
      break;
    extents = std::move(longer);
  }
  Instr outer = scalars[vars[first]];
  int64_t size = llvm::product_of(extents);
  auto isSmall = [&](InstrId bound) {
    scalar::Range range = scalars.rangeOf(bound);
    return range.lo >= 0 && range.hi <= rules::maxTensorBytes / size;
  };
  if (extents.empty() || !llvm::all_of(outer.args, isSmall))
    return root;

  InstrId lo = scalars.binaryWith(Opcode::Mul, outer.args[0], size);
  InstrId hi = scalars.binaryWith(Opcode::Mul, outer.args[1], size);
  InstrId joint = scalars.var(outer.imm, lo, hi);
  extents.insert(extents.begin(), 1);
  // The outermost goes first, since the joint variable takes its level.
  for (auto [var, index] : llvm::zip_equal(ArrayRef(vars).drop_front(first),
                                           scalars.unflatten(joint, extents)))
    term = scalars.substitute(term, var, index);
  vars.resize(first);
  vars.push_back(joint);
  for (InstrId var : llvm::reverse(vars))
    term = scalars.reduce(op, var, term);
  return term;
}

/// Rewrites a reduction as one over whole vectors and one over their lanes.
InstrId reduceByVectors(LoopKernelBuilder &kernel, const Instr &reduce,
                        int64_t lanes) {
  scalar::Simplifier &nest = kernel.nest();
  Instr var = nest[reduce.args[0]];
  auto op = Opcode(reduce.imm);
  auto termAt = [&](InstrId position) {
    return nest.substitute(reduce.args[1], reduce.args[0], position);
  };
  InstrId lo = var.args[0];
  InstrId hi = nest.binary(Opcode::Max, var.args[1], lo);
  InstrId length = nest.binary(Opcode::Sub, hi, lo);
  InstrId count = nest.binaryWith(Opcode::FloorDiv, length, lanes);
  // A counter that can only be 0 would fold away, and the loads would then
  // leave their loop and run even when it has no trips.
  if (nest.rangeOf(count).hi <= 1 && nest.constantInteger(count) != 1)
    return nest.make(reduce);
  InstrId vector = nest.var(var.imm, nest.integer(0), count);
  InstrId lane = kernel.lane(lanes);
  InstrId whole = nest.reduce(
      op, vector, termAt(nest.scaleAdd(vector, lanes, nest.add(lo, lane))));
  std::optional<int64_t> known = nest.constantInteger(length);
  if (!known) {
    InstrId rest = nest.var(var.imm, nest.scaleAdd(count, lanes, lo), hi);
    return nest.binary(op, nest.reduce(op, lane, whole),
                       nest.reduce(op, rest, termAt(rest)));
  }
  // The last vector overlaps the one before it, so some lanes are left out.
  if (int64_t left = *known % lanes; left > 0)
    whole = nest.binary(
        op, whole,
        nest.select(
            nest.binaryWith(Opcode::Lt, lane, lanes - left),
            nest.make(scalar::reductionIdentity(op, reduce.type)),
            termAt(nest.add(nest.binaryWith(Opcode::Sub, hi, lanes), lane))));
  return nest.reduce(op, lane, whole);
}

} // namespace

MapBody joinReductions(const MapBody &body, ArrayRef<int64_t> shape) {
  if (!scalar::hasReduction(body.expr))
    return body;
  MapBuilder scalars(shape);
  auto results = scalars.importResults(
      body.expr, [&](InstrId, const Instr &instr) -> std::optional<InstrId> {
        if (instr.op == Opcode::At)
          return scalars.read(body.operands[instr.imm], instr.args);
        return std::nullopt;
      });
  bool hasChanged = false;
  for (InstrId &result : results)
    if (InstrId root = result; scalars[root].op == Opcode::Reduce) {
      result = joinInnermost(scalars, root);
      hasChanged |= result != root;
    }
  return hasChanged ? scalars.body(results) : body;
}

ReductionVectorizer::ReductionVectorizer(const Expr &expr, const Reads &reads,
                                         const codegen::Machine &machine) {
  std::vector<bool> isFromArray = dependsOnArrays(expr);
  for (auto [id, instr] : llvm::enumerate(expr.instrs)) {
    if (instr.op != Opcode::Var)
      continue;
    // A loop whose bounds come from an array, as a sparse row's do, is mostly
    // short.
    if (isFromArray[id])
      return;
    level = std::max(level, instr.imm);
  }
  int64_t run = 1;
  for (const Read &read : reads.all)
    if (runsAlongReduction(read) &&
        read.axes.back().loops >= dag::levelBit(level))
      run = std::max(run, read.run);
  lanes = std::min(2 * machine.vectorBytes / widestItem(expr),
                   int64_t(std::bit_floor(uint64_t(run))));
}

std::optional<InstrId> ReductionVectorizer::rewrite(LoopKernelBuilder &kernel,
                                                    const Instr &reduce) const {
  scalar::Simplifier &nest = kernel.nest();
  if (lanes == 1 || !scalar::mayReorder(reduce))
    return std::nullopt;
  if (nest[reduce.args[0]].imm == level)
    return reduceByVectors(kernel, reduce, lanes);
  // The lanes are combined only once, after the outer loops.
  Instr inner = nest[reduce.args[1]];
  if (inner.op != Opcode::Reduce || inner.imm != reduce.imm ||
      nest[inner.args[0]].imm != scalar::laneLevel)
    return std::nullopt;
  auto op = Opcode(reduce.imm);
  return nest.reduce(op, inner.args[0],
                     nest.reduce(op, reduce.args[0], inner.args[1]));
}

} // namespace dagplan::conversion
