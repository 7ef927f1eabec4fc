// Recognises the maps that are matrix products, and packs their constant
// factors in the order in which a warp reads them.

#include "RowProducts.h"

#include "DeviceKernelBuilder.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/Constants.h"
#include "dagplan/Support/Array.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {
namespace {

constexpr dag::LoopSet allAxes = dag::levelBit(0) - 1;
/// A product that goes by columns computes its left factor again for each pair
/// of them, and its terms are unrolled. These bound that work and that code.
constexpr int64_t maxRepeatedOperations = 4, maxColumnSteps = 256;

/// Orders the terms as the axes of the left factor's first array of rows, so
/// that neighbouring threads read neighbouring elements.
void orderLikeRead(SmallVector<Dimension> &terms, const Reads &left,
                   int64_t rowAxis) {
  for (const Read &read : left.all) {
    SmallVector<Dimension> ordered;
    for (const Read::Axis &axis : read.axes)
      for (Dimension term : terms)
        if (axis.loops == term.variable && read.axisFollowing(term.variable))
          ordered.push_back(term);
    if (read.followsRows(rowAxis) && ordered.size() == terms.size()) {
      terms = ordered;
      return;
    }
  }
}

} // namespace

int64_t pairsOf(const RowDomain &result, int64_t step) {
  return llvm::divideCeilSigned(
      result.outerSize() * alignUp(result.slots(productLanes), step), 2);
}

std::optional<RowProduct> matchRowProduct(dag::MapOp map,
                                          const codegen::Gpu &gpu) {
  const Expr &expr = exprOf(map);
  if (!gpu.hasMatrixUnits || expr.root().op != Opcode::Reduce ||
      expr.root().type != DType::Float64)
    return std::nullopt;
  SmallVector<Dimension> terms;
  int64_t termCount = 1;
  InstrId body = expr.results.front();
  for (; expr[body].op == Opcode::Reduce; body = expr[body].args[1]) {
    const Instr &var = expr[expr[body].args[0]];
    std::optional<int64_t> extent =
        scalar::constantExtent(expr, expr[body].args[0]);
    if (Opcode(expr[body].imm) != Opcode::Add || !extent || *extent == 0 ||
        expr[var.args[0]].imm != 0 ||
        llvm::MulOverflow(termCount, *extent, termCount))
      return std::nullopt;
    terms.push_back({dag::levelBit(var.imm), *extent});
  }
  if (expr[body].op != Opcode::Mul || termCount < productLanes ||
      termCount > INT32_MAX)
    return std::nullopt;

  dag::ExprBuilder factors;
  SmallVector<InstrId> ids;
  for (Instr instr : expr.instrs) {
    for (InstrId &arg : instr.args)
      arg = ids[arg];
    ids.push_back(factors.add(std::move(instr)));
  }
  // An Operand depends on axes too, which `loopsOf` does not know.
  auto axesOf = [&](const Expr &factor, const Reads &reads) {
    dag::LoopSet loops = scalar::Scopes(factor).loopsOf(factor.results.front());
    for (const Read &read : reads.all)
      loops |= read.loops();
    return loops & allAxes;
  };
  dag::LoopSet rows = dag::axisBit(rowAxisOf(map));
  for (int side : {0, 1}) {
    Expr left = factors.finish(ids[expr[body].args[side]]);
    Expr right = factors.finish(ids[expr[body].args[1 - side]]);
    Reads leftReads(left, map.getInputs(), dag::shapeOf(map));
    Reads rightReads(right, map.getInputs(), dag::shapeOf(map));
    if (axesOf(left, leftReads) != rows || (axesOf(right, rightReads) & rows) ||
        scalar::hasReduction(left) || scalar::hasReduction(right))
      continue;
    orderLikeRead(terms, leftReads, rowAxisOf(map));
    Dimension inner = terms.pop_back_val();
    RowProduct product{std::move(left),
                       std::move(right),
                       {SmallVector<Dimension, 3>(ArrayRef(terms)), inner}};
    product.canGoByColumns =
        countOperations(product.left) <= maxRepeatedOperations &&
        product.terms.outerSize() * product.terms.slots(productLanes) <=
            maxColumnSteps;
    if (product.canGoByColumns ||
        2 * pairsOf(RowDomain::of(map)) <= gpu.maxSums)
      return product;
  }
  return std::nullopt;
}

// A matrix unit takes term `lane % 4` of column `lane / 4`, and gives columns
// 2t and 2t + 1 to the thread t of each row. A position past the end repeats
// the last, as in any other value.
Fragment::Fragment(scalar::Simplifier &expr, const RowDomain &result,
                   int64_t step, InstrId lane, InstrId pair, InstrId slot) {
  auto place = expr.unflatten(lane, {productLanes, 2, productLanes});
  int64_t slots = result.slots(productLanes);
  int64_t stride = alignUp(slots, step);
  auto sum = expr.unflatten(expr.binaryWith(Opcode::Min,
                                            expr.scaleAdd(pair, 2, place[1]),
                                            result.outerSize() * stride - 1),
                            {result.outerSize(), stride});
  outer.append(expr.unflatten(sum[0], result.outerShape()));
  inner = expr.binaryWith(
      Opcode::Min,
      expr.scaleAdd(expr.binaryWith(Opcode::Min, sum[1], slots - 1),
                    productLanes, place[0]),
      result.inner.extent - 1);
  term = expr.scaleAdd(slot, productLanes, place[2]);
}

Value PackedFactors::of(dag::MapOp map, const RowProduct &product,
                        int64_t step) {
  auto [known, isNew] = byMap.try_emplace(map);
  if (!isNew)
    return known->second;
  const RowDomain &terms = product.terms;
  RowDomain result = RowDomain::of(map);
  MapBuilder builder({terms.outerSize(), terms.slots(productLanes),
                      pairsOf(result, step), warpSize});
  Indices own = builder.indices();
  Fragment fragment(builder, result, step, own[3], own[2], own[1]);
  Bindings bindings;
  bindings.bind(result, fragment.outer, fragment.inner);
  bindings.bind(terms, builder.unflatten(own[0], terms.outerShape()),
                builder.clamp(fragment.term, terms.inner.extent));
  Indices indices = bindings.indices(builder, dag::shapeOf(map).size());
  auto values = builder.import(
      product.right, [&](const Instr &instr) -> std::optional<InstrId> {
        if (!scalar::isRead(instr))
          return bindings.lookup(instr);
        Value array = map.getInputs()[instr.imm];
        return builder.read(
            array, indicesOfRead(builder, instr, dag::shapeOf(array), indices));
      });
  MapBody body = builder.body(builder.select(
      builder.binaryWith(Opcode::Lt, fragment.term, terms.inner.extent),
      values[product.right.results.front()],
      builder.integer(0, DType::Float64)));
  std::optional<std::string> bytes =
      evaluateConstants(body.expr, builder.shape(), body.operands);
  if (!bytes)
    return nullptr;
  Value &buffer = byContents[{Shape(builder.shape()), *bytes}];
  if (!buffer)
    buffer = buffers.createConstant(map.getLoc(), DType::Float64,
                                    builder.shape(), *bytes);
  return known->second = buffer;
}

} // namespace dagplan::conversion
