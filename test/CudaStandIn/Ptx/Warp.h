// The registers of a warp, and helpers with which an instruction computes all
// its lanes.

#pragma once

#include "Kernel.h"

#include <bit>

namespace standin {

class KernelMemory;

/// What an instruction sees of the 32 threads that run it.
struct Warp {
  const Lanes &operator[](Operand operand) const {
    return (operand.isRegister ? registers : constants)[operand.index];
  }
  Mask predicate(Operand operand) const {
    uint64_t word = (*this)[operand][0];
    return operand.isRegister ? word : word ? allLanes : 0;
  }

  /// These two change only the active lanes.
  void set(Operand result, const Lanes &values);
  void setPredicate(Operand result, Mask value) {
    uint64_t &word = registers[result.index][0];
    word = (word & ~uint64_t(active)) | (value & active);
  }

  /// Keeps `lane` up to date, so that a fault can name its thread.
  void forEachActive(auto visit) {
    for (Mask rest = active; rest; rest &= rest - 1)
      visit(lane = std::countr_zero(rest));
  }
  int thread() const { return index * warpSize + lane; }

  Lanes *registers;
  const Lanes *constants;
  KernelMemory *memory;
  int index = 0, lane = 0;
  /// The lanes that run this instruction, and those that have not exited.
  Mask active = 0, live = 0;
};

template <typename T>
T as(uint64_t word) {
  if constexpr (sizeof(T) == 4)
    return std::bit_cast<T>(uint32_t(word));
  else
    return std::bit_cast<T>(word);
}
inline uint64_t bitsOf(float x) { return std::bit_cast<uint32_t>(x); }
inline uint64_t bitsOf(double x) { return std::bit_cast<uint64_t>(x); }

/// Sets the result to `compute(lane)`. That is called for inactive lanes too,
/// so that the loop can be vectorised, and must accept any bits.
inline void setLanes(Warp &warp, Operand result, auto compute) {
  Lanes values;
  for (int lane = 0; lane < warpSize; ++lane)
    values[lane] = compute(lane);
  warp.set(result, values);
}

/// The handler for `Compute(type, a, b, c)`, a function of words.
template <auto Compute>
void lanewise(Warp &warp, const Instruction &instruction) {
  const Lanes &a = warp[instruction.sources[0]],
              &b = warp[instruction.sources[1]],
              &c = warp[instruction.sources[2]];
  setLanes(warp, instruction.results[0],
           [&, type = instruction.type](int lane) -> uint64_t {
             return Compute(type, a[lane], b[lane], c[lane]);
           });
}

} // namespace standin
