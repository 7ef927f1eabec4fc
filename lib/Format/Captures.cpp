// Solves the congruences that give the legal steps of a checkpoint, and finds
// the part of each state that is in use at a step.

#include "dagplan/Format/Captures.h"

#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <cassert>
#include <numeric>
#include <tuple>
#include <utility>

namespace dagplan::format {
namespace {

using Wide = __int128;

Wide modulo(Wide value, Wide modulus) {
  return (value % modulus + modulus) % modulus;
}

/// Inverts a value that is coprime to the modulus, by extended Euclid.
Wide inverse(Wide value, Wide modulus) {
  Wide factor = 1, nextFactor = 0;
  for (Wide next = modulus; next != 0;) {
    Wide quotient = value / next;
    value = std::exchange(next, value - quotient * next);
    factor = std::exchange(nextFactor, factor - quotient * nextFactor);
  }
  assert(value == 1 && "the value and the modulus have a common factor");
  return modulo(factor, modulus);
}

} // namespace

bool fits(const StepLimit &limit, int64_t steps) {
  return steps >= limit.min && steps % limit.multiple == 0;
}

std::optional<int64_t> shortestFit(const StepLimit &limit) {
  Wide steps = limit.min + modulo(-limit.min, limit.multiple);
  if (steps > INT64_MAX)
    return std::nullopt;
  return static_cast<int64_t>(steps);
}

LegalSteps::LegalSteps(const StepRule &rule, int64_t previous, int64_t total) {
  int64_t length = total - previous;
  if (rule.atEnd && fits(rule.before, length))
    end = total;
  // The step is previous + a t, where a t = length (mod b).
  int64_t a = rule.before.multiple, b = rule.after.multiple;
  int64_t common = std::gcd(a, b), cycle = b / common;
  if (length % common != 0)
    return;
  Wide t = modulo(length / common * inverse(a / common, cycle), cycle);
  period = Wide{a} * cycle;
  first = Wide{previous} + rule.before.min +
          modulo(a * t - rule.before.min, period);
  last = Wide{total} - rule.after.min;
}

std::optional<int64_t> LegalSteps::latestUpTo(int64_t limit) const {
  if (end && *end <= limit)
    return end;
  Wide bound = std::min<Wide>(limit, last);
  if (bound < first)
    return std::nullopt;
  return static_cast<int64_t>(bound - (bound - first) % period);
}

std::optional<int64_t> LegalSteps::earliestFrom(int64_t start) const {
  Wide step = std::max(first, start + modulo(first - start, period));
  if (step <= last)
    return static_cast<int64_t>(step);
  return end >= start ? end : std::nullopt;
}

SavedPart savedPart(const StateLayout &state, uint64_t step) {
  if (step == 0 || step > INT64_MAX)
    fail("illegal_step: step ", step, " cannot be captured");
  int64_t bytes = storedBytes(state.dtype, state.shape, Layout::dense());
  SavedPart part{state.shape, 1, bytes, bytes};
  if (state.contents != "prefix")
    return part;
  int64_t capacity = state.shape[state.axis];
  Wide positions = state.length + Wide{step} * state.perStep;
  if (positions > capacity)
    fail("illegal_step: state '", state.name, "' has room for ", capacity,
         " positions, which last for ",
         (capacity - state.length) / state.perStep, " steps, not ", step);
  part.shape[state.axis] = static_cast<int64_t>(positions);
  if (bytes == 0 || positions == capacity)
    return part;
  for (int64_t axis = 0; axis < state.axis; ++axis)
    part.blocks *= state.shape[axis];
  part.stride = bytes / part.blocks;
  part.blockBytes = part.stride / capacity * part.shape[state.axis];
  return part;
}

std::vector<ByteRange> byteRanges(std::span<const StateLayout> states,
                                  uint64_t step) {
  std::vector<const StateLayout *> sorted;
  for (const StateLayout &state : states)
    sorted.push_back(&state);
  std::ranges::sort(sorted, {}, [](const StateLayout *state) {
    return std::tuple(state->buffer, state->offset);
  });
  std::vector<ByteRange> ranges;
  int64_t packed = 0;
  for (const StateLayout *state : sorted) {
    SavedPart part = savedPart(*state, step);
    if (part.bytes() > INT64_MAX - packed)
      fail("illegal_step: the states at step ", step, " have too many bytes");
    for (int64_t k = 0; part.blockBytes > 0 && k < part.blocks; ++k) {
      int64_t begin = state->offset + k * part.stride;
      if (ranges.empty() || ranges.back().buffer != state->buffer ||
          ranges.back().end != begin)
        ranges.push_back({state->buffer, begin, begin, packed});
      ranges.back().end += part.blockBytes;
      packed += part.blockBytes;
    }
  }
  return ranges;
}

} // namespace dagplan::format
