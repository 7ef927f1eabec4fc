// An interpreter of expressions that keeps an origin beside each value, and
// works on blocks of elements to amortize its dispatch.

#include "MapEvaluator.h"

#include "Lanes.h"
#include "dagplan/Compiler/Scalar/Arithmetic.h"
#include "dagplan/Compiler/Scalar/Evaluate.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Support/Fail.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/StringExtras.h"

#include <cstring>
#include <numeric>

using namespace dagplan::dag;
using llvm::ArrayRef;

namespace dagplan::origin {
namespace {

/// Returns the origin of the argument that has made lane `k` of `result` not
/// finite. A NaN comes from a NaN if there is one, whatever infinities it met.
std::optional<Origin> inheritedOrigin(Opcode op, ArrayRef<const Lanes *> args,
                                      const Lanes &result, size_t k) {
  Finiteness kind = result.finiteness(k);
  bool picks =
      kind == Finiteness::Infinite && (op == Opcode::Min || op == Opcode::Max);
  std::optional<std::pair<bool, Origin>> best;
  for (const Lanes *arg : args) {
    Finiteness own = arg->finiteness(k);
    if (own == Finiteness::Finite || (picks && arg->at(k) != result.at(k)))
      continue;
    std::pair candidate(own != kind, arg->origins[k]);
    best = std::min(best.value_or(candidate), candidate);
  }
  return best ? std::optional(best->second) : std::nullopt;
}

std::string describeOperation(Opcode op, DType type,
                              ArrayRef<std::string> args) {
  if (op == Opcode::Cast)
    return concat(dtypeName(type), "(", args[0], ")");
  std::string_view name = infoOf(op).graphName;
  if (hasTrait(op, rules::PythonOperator)) {
    auto grouped = [&](const std::string &arg) {
      return arg.starts_with('-') && op == Opcode::Pow ? "(" + arg + ")" : arg;
    };
    return concat(grouped(args[0]), " ", name, " ", args[1]);
  }
  return concat(name, "(", llvm::join(args, ", "), ")");
}

void storePart(char *to, DType type, int64_t encoded) {
  if (type == DType::Float32)
    encoded = std::bit_cast<int32_t>(float(std::bit_cast<double>(encoded)));
  std::memcpy(to, &encoded, itemSize(type));
}

/// Marks the instructions on which any index or bound of a reduction depends.
std::vector<bool> findIndexInstrs(const Expr &expr) {
  std::vector<bool> isIndex(expr.instrs.size());
  for (InstrId id = expr.instrs.size(); id-- > 0;)
    if (isIndex[id] || expr[id].op == Opcode::At || expr[id].op == Opcode::Var)
      for (InstrId arg : expr[id].args)
        isIndex[arg] = true;
  return isIndex;
}

bool readsOwnElement(MapOp map, const Instr &read) {
  return read.op == Opcode::Operand &&
         shapeOf(map->getOperand(read.imm)) == shapeOf(map);
}

// NOLINTBEGIN(misc-no-recursion): reductions nest only a few levels deep.
class TracingEvaluator {
public:
  TracingEvaluator(MapOp map, Selection chosen, ArrayRef<ValuesRef> operands,
                   Origin here)
      : map(map), expr(map.getExpr().getValue()), scopes(expr),
        shape(shapeOf(map)), selection(std::move(chosen)), operands(operands),
        here(here), size(selection.countAmong(sizeOf(map))),
        block(std::min(size, maxBlock)), positions(block) {
    for (const Instr &instr : expr.instrs)
      rows.emplace_back(instr.type, block);
  }

  /// Calls `take(first, count, lanes)` for each block of the selection's slots.
  void runAll(auto take) {
    for (int64_t start = 0; start < size; start += block)
      take(start, std::min(block, size - start),
           run(start, std::min(block, size - start)));
  }

  /// Computes only indices, and returns the positions that each operand is read
  /// at. It leaves out the reads of the map's own element.
  std::vector<llvm::BitVector> markReads() {
    isIndex = findIndexInstrs(expr);
    marks.resize(operands.size());
    runAll([](const auto &...) {});
    return std::move(marks);
  }

  Event explain(int64_t element) {
    // The first run numbers the element's events, and shows which of them
    // reaches the result. The second describes that one.
    eventsSeen = 0;
    const Lanes &result = run(selection.slotOf(element), 1);
    assert(result.finiteness(0) != Finiteness::Finite);
    wantedEvent = result.origins[0].element;
    eventsSeen = 0;
    run(selection.slotOf(element), 1);
    return event;
  }

private:
  static constexpr int64_t maxBlock = 256;

  const Lanes &run(int64_t start, int64_t slots) {
    first = start;
    count = slots;
    indices.clear();
    for (InstrId id = 0; id < expr.instrs.size(); ++id)
      if (scopes.levelOf(id) < 0)
        compute(id);
    return rows[expr.results.front()];
  }

  int64_t elementOf(int64_t k) const { return selection.positionOf(first + k); }
  bool needsValueOf(InstrId id) const { return isIndex.empty() || isIndex[id]; }

  /// Returns the block's indices along an axis, which most maps never need.
  const int64_t *indicesAlong(size_t axis) {
    if (indices.empty()) {
      indices.resize(shape.size() * count);
      for (int64_t k = 0; k < count; ++k)
        for (int64_t rest = elementOf(k), each = std::ssize(shape); each-- > 0;
             rest /= shape[each])
          indices[each * count + k] = rest % shape[each];
    }
    return &indices[axis * count];
  }

  /// Returns the origin of a fault that lane `k` has just met.
  Origin newFault(int64_t k, auto describe) {
    if (!eventsSeen)
      return here.at(elementOf(k));
    if (eventsSeen == wantedEvent) {
      event = describe();
      for (InstrId var : openVars)
        event.terms.push_back(rows[var].real[k]);
    }
    return here.at((*eventsSeen)++);
  }

  void fill(Lanes &result, const Instr &constant) {
    llvm::fill(result.real, constant.imm);
    llvm::fill(result.imag, constant.imag);
    Finiteness kind = result.finiteness(0);
    for (int64_t k = 0; kind != Finiteness::Finite && k < count; ++k)
      result.setOrigin(k, kind == Finiteness::Infinite
                              ? here.at(elementOf(k), /*intended=*/true)
                              : newFault(k, [] {
                                  return Event{"the literal nan was used"};
                                }));
  }

  void findPositions(const Instr &read, ArrayRef<int64_t> extents) {
    bool isOwn = readsOwnElement(map, read);
    for (int64_t k = 0; k < count; ++k)
      positions[k] = isOwn ? elementOf(k) : 0;
    for (size_t axis = 0; !isOwn && axis < extents.size(); ++axis) {
      const int64_t *along =
          read.op == Opcode::At
              ? rows[read.args[axis]].real.data()
              : indicesAlong(axis + shape.size() - extents.size());
      // Clamping broadcasts an axis of extent 1. It also keeps in bounds the
      // elements whose reduction has already ended.
      for (int64_t k = 0; k < count; ++k)
        positions[k] = positions[k] * extents[axis] +
                       std::clamp<int64_t>(along[k], 0, extents[axis] - 1);
    }
  }

  void read(InstrId id) {
    const Instr &instr = expr[id];
    mlir::Value operand = map->getOperand(instr.imm);
    bool isOwn = readsOwnElement(map, instr);
    if (sizeOf(operand) == 0 || (isOwn && !needsValueOf(id)))
      return;
    const Values *array = operands[instr.imm].get();
    if (isOwn && array->selection.isSameAs(selection)) {
      std::iota(positions.begin(), positions.end(), first);
      return load(*array, rows[id]);
    }
    findPositions(instr, shapeOf(operand));
    if (!marks.empty() && !isOwn) {
      marks[instr.imm].resize(sizeOf(operand));
      for (int64_t k = 0; k < count; ++k)
        marks[instr.imm].set(positions[k]);
    }
    if (!needsValueOf(id))
      return;
    for (int64_t k = 0; !array->selection.isAll() && k < count; ++k)
      positions[k] = array->selection.slotOf(positions[k]);
    load(*array, rows[id]);
  }

  /// Loads the slots that `positions` has.
  void load(const Values &array, Lanes &result) {
    scalar::ConstantArray parts{realType(array.dtype), {}, array.bytes};
    if (array.dtype == DType::Float64)
      for (int64_t k = 0; k < count; ++k)
        std::memcpy(&result.real[k], array.bytes.begin() + 8 * positions[k], 8);
    else if (!isComplex(array.dtype))
      for (int64_t k = 0; k < count; ++k)
        result.real[k] = parts.element(positions[k]);
    else
      for (int64_t k = 0; k < count; ++k)
        result.set(k, array.at(positions[k]));
    for (int64_t k = 0; !array.origins.empty() && k < count; ++k)
      result.setOrigin(k, array.origins[positions[k]]);
  }

  /// Gives an origin to each value of `result` that is not finite. Messages
  /// write the values as being of the dtype `shown`.
  void attribute(Opcode op, ArrayRef<const Lanes *> args, Lanes &result,
                 DType shown) {
    for (int64_t k = 0; isInexact(result.type) && k < count; ++k) {
      Finiteness kind = finitenessOf(result.at(k));
      if (kind == Finiteness::Finite)
        continue;
      std::optional<Origin> inherited = inheritedOrigin(op, args, result, k);
      // A NaN is a fault even if it was made of intended infinities.
      if (inherited && (!inherited->isIntended || kind != Finiteness::Nan)) {
        result.setOrigin(k, *inherited);
        continue;
      }
      result.setOrigin(
          k, newFault(k, [&] {
            auto texts = llvm::map_to_vector(args, [&](const Lanes *arg) {
              return describeInexact(
                  arg->type == result.type ? shown : arg->type, arg->at(k));
            });
            return Event{concat(describeOperation(op, shown, texts), " gave ",
                                describeInexact(shown, result.at(k))),
                         {},
                         inherited};
          }));
    }
  }

  /// Turns the totals that are too large for single precision into infinities.
  void overflowAsFloats(Lanes &totals) const {
    auto limit = [](double part) {
      return std::isinf(float(part)) ? float(part) : part;
    };
    for (int64_t k = 0; k < count; ++k)
      totals.set(k, {limit(totals.at(k).real()), limit(totals.at(k).imag())});
  }

  void reduce(InstrId own) {
    const Instr &instr = expr[own];
    Lanes &result = rows[own];
    auto op = Opcode(instr.imm);
    InstrId var = instr.args[0];
    scalar::Scopes::Body body = scopes.bodyOf(var, instr.args[1]);
    std::vector<int64_t> &counters = rows[var].real;
    const std::vector<int64_t> &ends = rows[expr[var].args[1]].real;
    counters = rows[expr[var].args[0]].real;
    // A kernel's long sums in single precision are nearly as accurate as a
    // running double. Both precisions have the same encoding.
    bool widens = op == Opcode::Add && realType(instr.type) == DType::Float32;
    DType wide = isComplex(instr.type) ? DType::Complex128 : DType::Float64;
    Lanes totals(widens ? wide : instr.type, block), combined = totals;
    fill(totals, scalar::reductionIdentity(op, instr.type));
    openVars.push_back(var);
    while (!std::equal(counters.begin(), counters.begin() + count, ends.begin(),
                       std::greater_equal<>())) {
      for (InstrId id : body.inside)
        compute(id);
      std::array<const Lanes *, 2> args{&totals, &rows[instr.args[1]]};
      if (needsValueOf(own)) {
        applyToLanes(op, args, combined, count);
        if (widens)
          overflowAsFloats(combined);
        attribute(op, args, combined, instr.type);
      }
      for (int64_t k = 0; k < count; ++k)
        if (counters[k] < ends[k]) {
          totals.copyLane(k, combined);
          ++counters[k];
        }
    }
    openVars.pop_back();
    for (int64_t k = 0; k < count; ++k) {
      result.copyLane(k, totals);
      if (widens)
        result.set(k, totals.at(k));
    }
  }

  void compute(InstrId id) {
    const Instr &instr = expr[id];
    Lanes &result = rows[id];
    if (instr.op == Opcode::Operand || instr.op == Opcode::At)
      return read(id);
    if (instr.op == Opcode::Reduce)
      return reduce(id);
    if (!needsValueOf(id))
      return;
    switch (instr.op) {
    case Opcode::Const:
      return fill(result, instr);
    case Opcode::Index:
      std::copy_n(indicesAlong(instr.imm), count, result.real.begin());
      return;
    case Opcode::Select:
      for (int64_t k = 0; k < count; ++k)
        result.copyLane(k,
                        rows[instr.args[rows[instr.args[0]].real[k] ? 1 : 2]]);
      return;
    default:
      llvm::SmallVector<const Lanes *, 3> args;
      for (InstrId arg : instr.args)
        args.push_back(&rows[arg]);
      applyToLanes(instr.op, args, result, count);
      attribute(instr.op, args, result, instr.type);
    }
  }

  MapOp map;
  const Expr &expr;
  scalar::Scopes scopes;
  ArrayRef<int64_t> shape;
  Selection selection;
  ArrayRef<ValuesRef> operands;
  Origin here;
  int64_t size, block, first = 0, count = 0;
  std::vector<Lanes> rows;
  /// `indices` is empty, or has `count` entries for each axis.
  std::vector<int64_t> indices, positions;
  std::vector<InstrId> openVars;
  /// These are filled only while reads are marked.
  std::vector<bool> isIndex;
  std::vector<llvm::BitVector> marks;
  /// These are set only while one element is explained.
  std::optional<int64_t> eventsSeen, wantedEvent;
  Event event;
};
// NOLINTEND(misc-no-recursion)

} // namespace

std::vector<bool> findIndexOperands(MapOp map) {
  const Expr &expr = map.getExpr().getValue();
  std::vector<bool> isIndex = findIndexInstrs(expr),
                    found(map->getNumOperands());
  for (auto [id, instr] : llvm::enumerate(expr.instrs))
    if (isIndex[id] && (instr.op == Opcode::Operand || instr.op == Opcode::At))
      found[instr.imm] = true;
  return found;
}

std::vector<Selection> findReads(MapOp map, const Selection &selection,
                                 ArrayRef<ValuesRef> indexArrays) {
  std::vector<Selection> reads(indexArrays.size(), Selection::none());
  std::vector<bool> isIndex = findIndexOperands(map);
  bool canMark = true, needsMarks = false;
  for (auto [k, operand] : llvm::enumerate(map->getOperands()))
    // A BitVector counts in 32 bits.
    canMark &= (!isIndex[k] || indexArrays[k]) && sizeOf(operand) <= INT32_MAX;
  for (const Instr &instr : map.getExpr().getValue().instrs) {
    if (instr.op != Opcode::Operand && instr.op != Opcode::At)
      continue;
    int64_t size = sizeOf(map->getOperand(instr.imm));
    if (readsOwnElement(map, instr))
      reads[instr.imm].add(selection, size);
    // Marking costs as much as computing, so it must be able to save more.
    else if (!canMark || size <= 1 ||
             (selection.isAll() &&
              (instr.op == Opcode::Operand || size <= sizeOf(map))))
      reads[instr.imm] = {};
    else
      needsMarks = true;
  }
  if (!needsMarks)
    return reads;
  std::vector<llvm::BitVector> marks =
      TracingEvaluator(map, selection, indexArrays, {}).markReads();
  for (auto [k, operand] : llvm::enumerate(map->getOperands())) {
    int64_t size = sizeOf(operand);
    if (Selection::isMostOf(marks[k].count(), size))
      reads[k] = {};
    else
      reads[k].add({{marks[k].set_bits_begin(), marks[k].set_bits_end()}, size},
                   size);
  }
  return reads;
}

ValuesRef evaluateMap(MapOp map, const Selection &selection,
                      ArrayRef<ValuesRef> operands, Origin here) {
  auto values = std::make_shared<Values>(dtypeOf(map), shapeOf(map), selection);
  DType part = realType(values->dtype);
  int64_t itemBytes = itemSize(values->dtype);
  auto store = [&](int64_t first, int64_t count, const Lanes &lanes) {
    char *to = &values->storage[first * itemBytes];
    if (values->dtype == DType::Float64)
      std::memcpy(to, lanes.real.data(), count * itemBytes);
    else
      for (int64_t k = 0; k < count; ++k, to += itemBytes) {
        storePart(to, part, lanes.real[k]);
        if (!lanes.imag.empty())
          storePart(to + itemBytes / 2, part, lanes.imag[k]);
      }
    for (int64_t k = 0; !lanes.origins.empty() && k < count; ++k)
      if (lanes.finiteness(k) != Finiteness::Finite)
        values->setOrigin(first + k, lanes.origins[k]);
  };
  TracingEvaluator(map, selection, operands, here).runAll(store);
  return values;
}

Event explainElement(MapOp map, ArrayRef<ValuesRef> operands, Origin origin) {
  return TracingEvaluator(map, {{origin.element}, sizeOf(map)}, operands,
                          origin)
      .explain(origin.element);
}

} // namespace dagplan::origin
