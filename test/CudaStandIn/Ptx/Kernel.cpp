// Parses PTX's types, and allocates the registers of a decoded kernel.

#include "Kernel.h"

#include <span>
#include <utility>

namespace standin {

std::optional<Type> Type::parse(std::string_view name) {
  if (name == "pred")
    return Type{Predicate, 32};
  if (name == "f32" || name == "f64")
    return Type{Float, uint8_t(name == "f32" ? 32 : 64)};
  if (name.find_first_of("bus") != 0)
    return std::nullopt;
  for (uint8_t bits : {8, 16, 32, 64})
    if (name.substr(1) == std::to_string(bits))
      return Type{name[0] == 's' ? Signed : Unsigned, bits};
  return std::nullopt;
}

namespace {

/// A stretch is code in which a warp cannot switch to other lanes. A temporary
/// is set and used within one stretch.
struct Lifetime {
  int stretch = -1;
  size_t last = 0;
  bool isTemporary = false;
};

void forEachRegister(Instruction &instruction, auto visit) {
  auto visitAll = [&](std::span<Operand> operands, bool isResult) {
    for (Operand &operand : operands)
      if (operand.isRegister && operand.index >= SpecialCount)
        visit(operand, isResult);
  };
  visitAll({&instruction.guard, 1}, false);
  visitAll({instruction.sources.data(), instruction.sourceCount}, false);
  visitAll({instruction.results.data(), instruction.resultCount}, true);
}

std::vector<Lifetime> findLifetimes(Kernel &kernel) {
  std::vector<bool> startsStretch(kernel.code.size() + 1);
  for (size_t pc = 0; pc < kernel.code.size(); ++pc) {
    const Instruction &instruction = kernel.code[pc];
    if (instruction.flow != Flow::Next)
      startsStretch[pc] = startsStretch[pc + 1] = true;
    if (instruction.flow == Flow::Branch)
      startsStretch[instruction.detail] = true;
  }
  std::vector<Lifetime> lifetimes(kernel.registers);
  int stretch = 0;
  for (size_t pc = 0; pc < kernel.code.size(); ++pc) {
    stretch += startsStretch[pc];
    bool isGuarded = kernel.code[pc].guard.isRegister;
    forEachRegister(kernel.code[pc], [&](Operand &operand, bool isResult) {
      Lifetime &lifetime = lifetimes[operand.index];
      if (lifetime.stretch < 0)
        lifetime = {stretch, pc, isResult && !isGuarded};
      lifetime.isTemporary &= lifetime.stretch == stretch;
      lifetime.last = pc;
    });
  }
  return lifetimes;
}

} // namespace

void compactRegisters(Kernel &kernel) {
  std::vector<Lifetime> lifetimes = findLifetimes(kernel);
  std::vector<uint32_t> slots(kernel.registers), unused, dying;
  kernel.registers = SpecialCount;
  for (size_t pc = 0; pc < kernel.code.size(); ++pc) {
    forEachRegister(kernel.code[pc], [&](Operand &operand, bool) {
      const Lifetime &lifetime = lifetimes[operand.index];
      uint32_t &slot = slots[operand.index];
      if (!slot && lifetime.isTemporary && !unused.empty()) {
        slot = unused.back();
        unused.pop_back();
      } else if (!slot) {
        slot = kernel.registers++;
      }
      if (lifetime.isTemporary && lifetime.last == pc)
        dying.push_back(operand.index);
      operand.index = slot;
    });
    for (uint32_t index : dying)
      if (slots[index])
        unused.push_back(std::exchange(slots[index], 0));
    dying.clear();
  }
}

} // namespace standin
