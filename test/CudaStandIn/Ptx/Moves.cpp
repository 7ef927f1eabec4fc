// The instructions that move, pack and select values, and the logic of
// predicates.

#include "Statement.h"
#include "Warp.h"

namespace standin {

void Warp::set(Operand result, const Lanes &values) {
  Lanes &target = registers[result.index];
  if (active == allLanes) {
    target = values;
    return;
  }
  for (uint64_t each = 0, mask = active; each < warpSize; ++each)
    target[each] = mask >> each & 1 ? values[each] : target[each];
}

static void move(Warp &warp, const Instruction &instruction) {
  warp.set(instruction.results[0], warp[instruction.sources[0]]);
}

static void pack(Warp &warp, const Instruction &instruction) {
  Type part{.bits = uint8_t(instruction.type.bits / instruction.sourceCount)};
  Lanes whole{};
  for (int index = 0; index < instruction.sourceCount; ++index) {
    const Lanes &source = warp[instruction.sources[index]];
    for (int lane = 0; lane < warpSize; ++lane)
      whole[lane] |= part.truncate(source[lane]) << (index * part.bits);
  }
  warp.set(instruction.results[0], whole);
}

static void unpack(Warp &warp, const Instruction &instruction) {
  int bits = instruction.type.bits / instruction.resultCount;
  Lanes whole = warp[instruction.sources[0]];
  for (int index = 0; index < instruction.resultCount; ++index)
    setLanes(warp, instruction.results[index],
             [&](int lane) { return whole[lane] >> (index * bits); });
}

static void select(Warp &warp, const Instruction &instruction) {
  const Lanes &a = warp[instruction.sources[0]],
              &b = warp[instruction.sources[1]];
  uint64_t condition = warp.predicate(instruction.sources[2]);
  setLanes(warp, instruction.results[0],
           [&](int lane) { return condition >> lane & 1 ? a[lane] : b[lane]; });
}

/// `detail` is the truth table, with the bit 2a + b for the inputs a and b.
static void combinePredicates(Warp &warp, const Instruction &instruction) {
  Mask a = warp.predicate(instruction.sources[0]),
       b = warp.predicate(instruction.sources[1]), result = 0;
  for (int row = 0; row < 4; ++row)
    if (instruction.detail >> row & 1)
      result |= (row & 2 ? a : ~a) & (row & 1 ? b : ~b);
  warp.setPredicate(instruction.results[0], result);
}

static bool decodePredicateLogic(Statement &statement) {
  struct Logic {
    std::string_view name;
    int sources, truthTable;
  };
  for (Logic logic : {Logic{"mov", 1, 0b1100}, Logic{"not", 1, 0b0011},
                      Logic{"and", 2, 0b1000}, Logic{"or", 2, 0b1110},
                      Logic{"xor", 2, 0b0110}})
    if (statement.name == logic.name && statement.take("pred")) {
      statement.withOperands(logic.sources).detail = logic.truthTable;
      statement.emit(combinePredicates);
      return true;
    }
  return false;
}

bool decodeMove(Statement &statement) {
  if (decodePredicateLogic(statement))
    return true;
  if (statement.name != "mov" && statement.name != "selp")
    return false;
  Instruction &instruction =
      statement.withOperands(statement.name == "mov" ? 1 : 3);
  instruction.type = statement.takeType();
  statement.emit(statement.name == "selp"      ? select
                 : instruction.resultCount > 1 ? unpack
                 : instruction.sourceCount > 1 ? pack
                                               : move);
  return true;
}

} // namespace standin
