// Guesses the shift from the middle of a table, and then tests every entry.

#include "ShiftTables.h"

#include "dagplan/Compiler/Transforms/Fusion/Grids.h"

namespace dagplan::fusion {

InstrId ShiftTable::entryAt(MapBuilder &scalars, InstrId position) const {
  InstrId shifted = scalars.binaryWith(Opcode::Add, position, shift);
  return wraps ? scalars.binaryWith(Opcode::Mod, shifted, extent)
               : scalars.clamp(shifted, extent);
}

std::optional<ShiftTable> matchShiftTable(const scalar::ConstantArray &table) {
  constexpr int64_t maxHalo = minGridExtent / 2;
  int64_t size = llvm::product_of(table.shape);
  if (!isInteger(table.dtype) || size < minGridExtent ||
      !llvm::is_contained(table.shape, size))
    return std::nullopt;
  int64_t middle = table.element(size / 2);
  if (middle < size / 2 - maxHalo || middle > size / 2 + maxHalo)
    return std::nullopt;
  auto positions = llvm::seq(size);
  int64_t largest = 0;
  for (int64_t k : positions)
    largest = std::max(largest, table.element(k));
  int64_t shift = middle - size / 2;
  if (largest < size - 2 * maxHalo || largest > size + maxHalo ||
      (shift >= 0 && shift + size - 1 <= largest))
    return std::nullopt;
  for (bool wraps : {true, false})
    if (llvm::all_of(positions, [&](int64_t k) {
          return table.element(k) ==
                 (wraps ? llvm::mod(k + shift, largest + 1)
                        : std::clamp<int64_t>(k + shift, 0, largest));
        }))
      return ShiftTable{shift, largest + 1, wraps};
  return std::nullopt;
}

} // namespace dagplan::fusion
