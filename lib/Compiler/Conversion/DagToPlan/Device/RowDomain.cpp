// Derives a row's loops from the shape of a map, and substitutes for their
// variables.

#include "RowDomain.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::conversion {

RowDomain RowDomain::of(Value map) {
  RowDomain domain;
  for (auto [axis, extent] : llvm::enumerate(dag::shapeOf(map)))
    if (int64_t(axis) != rowAxisOf(map.getDefiningOp()))
      domain.outer.push_back({dag::axisBit(int64_t(axis)), extent});
  if (!domain.outer.empty())
    domain.inner = domain.outer.pop_back_val();
  return domain;
}

Shape RowDomain::outerShape() const {
  return llvm::map_to_vector<4>(outer, [](Dimension d) { return d.extent; });
}

void Bindings::bind(const RowDomain &domain, ArrayRef<InstrId> outer,
                    InstrId inner) {
  for (auto [dimension, index] : llvm::zip_equal(domain.outer, outer))
    bind(dimension.variable, index);
  bind(domain.inner.variable, inner);
}

std::optional<InstrId> Bindings::lookup(const Instr &instr) const {
  if (instr.op != Opcode::Index && instr.op != Opcode::Var)
    return std::nullopt;
  auto found =
      values.find(instr.op == Opcode::Index ? dag::axisBit(instr.imm)
                                            : dag::levelBit(instr.imm));
  return found == values.end() ? std::nullopt : std::optional(found->second);
}

Indices Bindings::indices(scalar::Simplifier &expr, size_t axes) const {
  Indices all;
  for (size_t axis = 0; axis < axes; ++axis)
    all.push_back(
        values.lookup_or(dag::axisBit(int64_t(axis)), expr.integer(0)));
  return all;
}

} // namespace dagplan::conversion
