// Narrows an axis to the longest stretch between the positions where a
// comparison, a clamp or a remainder changes its behaviour.

#include "LoopPeeling.h"

#include <bit>

using namespace dagplan::fusion;

namespace dagplan::conversion {

std::optional<int64_t> shiftOf(const Expr &expr, InstrId id, int64_t axis) {
  int64_t shift = 0;
  if (expr[id].op == Opcode::Add &&
      expr[expr[id].args[1]].op == Opcode::Const) {
    shift = expr[expr[id].args[1]].imm;
    id = expr[id].args[0];
  }
  if (expr[id].op == Opcode::Index && expr[id].imm == axis)
    return shift;
  return std::nullopt;
}

llvm::SmallVector<int64_t> findBreaks(const Expr &expr, int64_t axis,
                                      Interval range) {
  llvm::SmallVector<int64_t> breaks;
  auto add = [&](__int128 position) {
    if (position > range.lo && position < range.hi)
      breaks.push_back(static_cast<int64_t>(position));
  };
  for (const Instr &instr : expr.instrs) {
    if (instr.op != Opcode::Mod && instr.op != Opcode::Min &&
        instr.op != Opcode::Max && !rules::isComparison(instr.op))
      continue;
    for (int side : {0, 1}) {
      std::optional<int64_t> shift = shiftOf(expr, instr.args[side], axis);
      const Instr &bound = expr[instr.args[1 - side]];
      if (!shift || bound.op != Opcode::Const)
        continue;
      __int128 meeting = __int128(bound.imm) - *shift;
      if (instr.op != Opcode::Mod) {
        // The position that meets the bound behaves as those below it do, as
        // those above it do, or for an equality as neither.
        bool joinsBelow = instr.op == Opcode::Min ||
                          instr.op == (side == 0 ? Opcode::Le : Opcode::Lt);
        bool joinsAbove = instr.op == Opcode::Max ||
                          instr.op == (side == 0 ? Opcode::Lt : Opcode::Le);
        if (!joinsBelow)
          add(meeting);
        if (!joinsAbove)
          add(meeting + 1);
      } else if (side == 0 && bound.imm > 0 && bound.imm >= range.size()) {
        add(range.lo +
            ((meeting - range.lo) % bound.imm + bound.imm) % bound.imm);
      }
    }
  }
  return breaks;
}

namespace {

Span simplifiedFor(const Stage &stage, int64_t axis, Interval positions) {
  MapBuilder builder(stage.shape());
  builder.setAxisRange(axis, {positions.lo, positions.hi - 1});
  return {positions, stage.merge(builder), 1};
}

Span narrowToLongestStretch(const Stage &stage, int64_t axis, Span span) {
  // Each round can find what the one before exposed, such as the other half of
  // a clamp.
  constexpr int maxRounds = 3;
  for (int round = 0; round < maxRounds; ++round) {
    llvm::SmallVector<int64_t> breaks =
        findBreaks(span.body.expr, axis, span.positions);
    if (breaks.empty())
      break;
    breaks.append({span.positions.lo, span.positions.hi});
    llvm::sort(breaks);
    Interval longest;
    for (auto [lo, hi] : llvm::zip(breaks, llvm::drop_begin(breaks)))
      if (hi - lo > longest.size())
        longest = {lo, hi};
    span = simplifiedFor(stage, axis, longest);
  }
  return span;
}

/// Drops an end of `positions` that has less than a vector in its segment.
Interval trimToVectors(Interval positions, int64_t lanes, Segments segments) {
  auto segmentOf = [&](int64_t position) {
    return std::min(position / segments.length, segments.count - 1);
  };
  int64_t first = segmentOf(positions.lo);
  int64_t last = segmentOf(positions.hi - 1);
  if (first == last)
    return positions;
  if (int64_t end = (first + 1) * segments.length; end - positions.lo < lanes)
    positions.lo = end;
  if (int64_t start = last * segments.length; positions.hi - start < lanes)
    positions.hi = start;
  return positions;
}

/// Returns the part of `whole` that a loop over vectors should cover. It is all
/// of `whole`, with one lane, if no vector fits.
Span findMainSpan(const Stage &stage, int64_t axis, const Span &whole,
                  int64_t maxLanes, Segments segments) {
  int64_t lanes = std::min(
      maxLanes, int64_t(std::bit_floor(uint64_t(whole.positions.size()))));
  if (lanes == 1)
    return whole;
  for (Span span : {narrowToLongestStretch(stage, axis, whole), whole}) {
    span.positions = trimToVectors(span.positions, lanes, segments);
    span.lanes = lanes;
    if (span.positions.size() >= lanes)
      return span;
  }
  return whole;
}

} // namespace

void vectorizeEnds(const Stage &stage, int64_t axis, int64_t lanes,
                   llvm::SmallVector<Span, 2> &spans) {
  constexpr int64_t maxVectorsPerPosition = 32;
  int64_t length = stage.shape()[axis];
  Interval inner = spans[0].positions;
  std::array ends{inner.lo, length - inner.hi};
  // An end that only fills or copies is cheaper than a vector of the stencil.
  auto isCostlyScalar = [&](const Span &end) {
    return end.lanes == 1 &&
           2 * end.body.expr.instrs.size() > spans[0].body.expr.instrs.size();
  };
  // In a long line, the gain does not repay compiling the body once more.
  if (spans[0].lanes < lanes || std::max(ends[0], ends[1]) > lanes ||
      length > maxVectorsPerPosition * lanes * (ends[0] + ends[1]) ||
      llvm::none_of(spans, isCostlyScalar))
    return;
  spans.truncate(1);
  for (int side : {0, 1})
    if (int64_t lo = side * (length - lanes); ends[side] > 0) {
      spans.push_back(simplifiedFor(stage, axis, {lo, lo + lanes}));
      spans.back().lanes = lanes;
    }
  Interval rest{ends[0] > 0 ? lanes : 0, length - (ends[1] > 0 ? lanes : 0)};
  if (rest.size() >= spans[0].lanes)
    spans[0].positions = rest;
}

llvm::SmallVector<Span, 2> splitLine(const Stage &stage, int64_t axis,
                                     const MapBody &body, int64_t lanes,
                                     Segments segments) {
  constexpr size_t maxSpans = 12;
  assert(lanes <= segments.length && "a whole segment holds a vector");
  llvm::SmallVector<Span, 2> spans;
  llvm::SmallVector<Span, 2> pending{{{0, stage.shape()[axis]}, body, 1}};
  while (!pending.empty()) {
    Span whole = pending.pop_back_val();
    spans.push_back(findMainSpan(stage, axis, whole, lanes, segments));
    Interval covered = spans.back().positions;
    llvm::SmallVector<Span, 2> ends;
    size_t instrs = 0;
    for (Interval end : {Interval{covered.hi, whole.positions.hi},
                         Interval{whole.positions.lo, covered.lo}})
      if (end.size() > 0) {
        ends.push_back(simplifiedFor(stage, axis, end));
        instrs += ends.back().body.expr.instrs.size();
      }
    if (ends.empty() || (instrs <= whole.body.expr.instrs.size() &&
                         spans.size() + pending.size() < maxSpans)) {
      pending.append(ends);
    } else {
      whole.gap = covered;
      spans.push_back(std::move(whole));
    }
  }
  return spans;
}

} // namespace dagplan::conversion
