// Chooses the loops and indexing maps of a `linalg.generic`, and emits the
// map's expression as its body.

#include "MapExporter.h"

#include "dagplan/Compiler/Scalar/Arithmetic.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::upstream {
namespace {

class MapExporter {
public:
  MapExporter(ImplicitLocOpBuilder &builder, dag::MapOp map,
              const IRMapping &tensors)
      : builder(builder), map(map), tensors(tensors), expr(exprOf(map)),
        reads(map), scopes(expr), body(expr.results.front()),
        extents(dag::shapeOf(map)), values(expr.instrs.size()) {
    for (size_t axis = 0; axis < extents.size(); ++axis)
      loops[dag::axisBit(int64_t(axis))] = axis;
    while (addReductionLoop())
      body = expr[body].args[1];
    if (!areReductionsSpanned()) {
      for (InstrId var : std::exchange(vars, {}))
        loops.erase(dag::levelBit(expr[var].imm));
      extents.resize(loops.size());
      body = expr.results.front();
    }
  }

  Value run() {
    size_t rank = dag::shapeOf(map).size();
    SmallVector<Value> inputs;
    SmallVector<AffineMap> maps;
    SmallVector<InstrId> mapped;
    for (const Read &read : reads.all)
      if (AffineMap indexing = indexingOf(read)) {
        inputs.push_back(tensors.lookup(read.array));
        maps.push_back(indexing);
        mapped.push_back(read.id);
      }
    maps.push_back(
        builder.getMultiDimIdentityMap(extents.size()).getSliceMap(0, rank));
    SmallVector iterators(rank, utils::IteratorType::parallel);
    iterators.resize(extents.size(), utils::IteratorType::reduction);

    const Instr &root = expr.root();
    bool reduces = extents.size() > rank;
    Value start =
        tensor::EmptyOp::create(builder, tensorTypeOf(map), ValueRange());
    if (reduces)
      start =
          linalg::FillOp::create(builder, identityOf(root), start).getResult(0);
    return linalg::GenericOp::create(
               builder, start.getType(), inputs, start, maps, iterators,
               [&](OpBuilder &, Location, ValueRange args) {
                 for (auto [id, arg] : llvm::zip(mapped, args))
                   values[id] = arg;
                 Value value = emitWithOperands(body);
                 linalg::YieldOp::create(
                     builder,
                     reduces ? combine(root, args.back(), value) : value);
               })
        .getResult(0);
  }

private:
  bool addReductionLoop() {
    const Instr &reduce = expr[body];
    if (reduce.op != Opcode::Reduce || reduce.imm != expr.root().imm)
      return false;
    const Instr &var = expr[reduce.args[0]];
    std::optional<int64_t> extent =
        scalar::constantExtent(expr, reduce.args[0]);
    if (!extent || expr[var.args[0]].imm != 0)
      return false;
    dag::LoopSet bit = dag::levelBit(var.imm);
    loops[bit] = extents.size();
    extents.push_back(*extent);
    vars.push_back(reduce.args[0]);
    return true;
  }

  /// Linalg takes the extent of a loop from an operand, so each reduction loop
  /// must index one.
  bool areReductionsSpanned() const {
    dag::LoopSet spanned = 0;
    for (const Read &read : reads.all)
      spanned |= isAffine(read) ? read.loops() : 0;
    return llvm::all_of(vars, [&](InstrId var) {
      return spanned & dag::levelBit(expr[var].imm);
    });
  }

  bool isAffine(const Read &read) const {
    const Instr &instr = expr[read.id];
    for (auto [k, axis, extent] :
         llvm::enumerate(read.axes, dag::shapeOf(read.array))) {
      if (extent == 1 && axis.loops == 0)
        continue;
      auto loop = loops.find(axis.loops);
      bool isVar =
          instr.op == Opcode::At && expr[instr.args[k]].op == Opcode::Var;
      if (!axis.isPlain || loop == loops.end() ||
          extents[loop->second] != extent ||
          (isVar && !llvm::is_contained(vars, instr.args[k])))
        return false;
    }
    return true;
  }

  AffineMap indexingOf(const Read &read) const {
    if (!isAffine(read))
      return {};
    auto indices = llvm::map_to_vector(read.axes, [&](const Read::Axis &axis) {
      return axis.loops ? builder.getAffineDimExpr(loops.at(axis.loops))
                        : builder.getAffineConstantExpr(0);
    });
    return AffineMap::get(extents.size(), 0, indices, builder.getContext());
  }

  Value identityOf(const Instr &reduce) {
    return exportConstant(
        builder, scalar::reductionIdentity(Opcode(reduce.imm), reduce.type));
  }
  Value combine(const Instr &reduce, Value sum, Value term) {
    return exportOperation(builder, Opcode(reduce.imm), reduce.type,
                           reduce.type, {sum, term});
  }
  Value counter(dag::LoopSet variable) {
    return arith::IndexCastOp::create(
        builder, builder.getI64Type(),
        linalg::IndexOp::create(builder, loops.at(variable)));
  }

  // NOLINTBEGIN(misc-no-recursion): as deep as the reductions are nested.
  Value emitWithOperands(InstrId root) {
    SmallVector<InstrId> stack{root};
    while (!stack.empty()) {
      InstrId id = stack.back();
      const Instr &instr = expr[id];
      SmallVector<InstrId> needs(ArrayRef(instr.args));
      if (instr.op == Opcode::Reduce)
        needs = scopes.bodyOf(instr.args[0], instr.args[1]).outside;
      llvm::copy_if(llvm::reverse(needs), std::back_inserter(stack),
                    [&](InstrId need) { return !values[id] && !values[need]; });
      if (stack.back() == id && !values[stack.pop_back_val()]) {
        Value value = compute(instr);
        values[id] = value;
        defined.push_back(id);
      }
    }
    return values[root];
  }

  Value reduce(const Instr &instr) {
    InstrId var = instr.args[0];
    Value one = arith::ConstantIntOp::create(builder, 1, 64);
    return scf::ForOp::create(
               builder, values[expr[var].args[0]], values[expr[var].args[1]],
               one, identityOf(instr),
               [&](OpBuilder &, Location, Value position, ValueRange sum) {
                 size_t mark = defined.size();
                 Value outer = std::exchange(values[var], position);
                 scf::YieldOp::create(
                     builder,
                     combine(instr, sum[0], emitWithOperands(instr.args[1])));
                 while (defined.size() > mark)
                   values[defined.pop_back_val()] = nullptr;
                 values[var] = outer;
               })
        .getResult(0);
  }

  Value compute(const Instr &instr) {
    auto args = llvm::map_to_vector(instr.args,
                                    [&](InstrId arg) { return values[arg]; });
    switch (instr.op) {
    case Opcode::Const:
      return exportConstant(builder, instr);
    case Opcode::Index:
      return counter(dag::axisBit(instr.imm));
    case Opcode::Var:
      return counter(dag::levelBit(instr.imm));
    case Opcode::At:
      for (Value &index : args)
        index =
            arith::IndexCastOp::create(builder, builder.getIndexType(), index);
      return tensor::ExtractOp::create(
          builder, tensors.lookup(map.getInputs()[instr.imm]), args);
    case Opcode::Reduce:
      return reduce(instr);
    default:
      return exportOperation(builder, instr.op, instr.type,
                             expr[instr.args[0]].type, args);
    }
  }
  // NOLINTEND(misc-no-recursion)

  ImplicitLocOpBuilder &builder;
  dag::MapOp map;
  const IRMapping &tensors;
  const Expr &expr;
  Reads reads;
  scalar::Scopes scopes;
  InstrId body;
  /// These describe the op's loops: their extents, the position of the loop of
  /// each variable, and the Vars of the reduction loops.
  Shape extents;
  DenseMap<dag::LoopSet, size_t> loops;
  SmallVector<InstrId> vars;
  std::vector<Value> values;
  SmallVector<InstrId> defined;
};

} // namespace

RankedTensorType tensorTypeOf(Value array) {
  return RankedTensorType::get(
      dag::shapeOf(array),
      signlessType(array.getContext(), dag::dtypeOf(array)));
}

Value exportMap(ImplicitLocOpBuilder &builder, dag::MapOp map,
                const IRMapping &tensors) {
  return MapExporter(builder, map, tensors).run();
}

} // namespace dagplan::upstream
