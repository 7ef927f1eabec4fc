// The instructions that set a predicate: setp and testp.

#include "Floats.h"
#include "Warp.h"

#include <cmath>

namespace standin {
namespace {

/// A comparison is the set of the outcomes for which it holds.
enum Outcome : uint8_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

template <typename T>
void compare(Warp &warp, const Instruction &instruction) {
  const Lanes &left = warp[instruction.sources[0]],
              &right = warp[instruction.sources[1]];
  [[maybe_unused]] Type type = instruction.type;
  auto read = [&](uint64_t word) {
    if constexpr (std::is_integral_v<T>)
      return type.rank(word);
    else
      return as<T>(word);
  };
  uint64_t result = 0, wanted = instruction.detail;
  for (int lane = 0; lane < warpSize; ++lane) {
    T a = read(left[lane]), b = read(right[lane]);
    uint64_t outcome = a < b    ? Less
                       : a == b ? Equal
                       : a > b  ? Greater
                                : Unordered;
    result |= uint64_t((outcome & wanted) != 0) << lane;
  }
  warp.setPredicate(instruction.results[0], result);
}

template <typename T>
void classify(Warp &warp, const Instruction &instruction) {
  Mask result = 0;
  warp.forEachActive([&](int lane) {
    T a = as<T>(warp[instruction.sources[0]][lane]);
    std::array classes = {std::isfinite(a), std::isinf(a), !std::isnan(a),
                          std::isnan(a)};
    result |= Mask(classes[instruction.detail]) << lane;
  });
  warp.setPredicate(instruction.results[0], result);
}

int takeOutcomes(Statement &statement) {
  int set =
      statement.takeOneOf({"", "lt", "eq", "le", "gt", "ne", "ge", "num", "nan",
                           "ltu", "equ", "leu", "gtu", "neu", "geu"});
  return set >= 0 ? set
                  : statement.takeOneOf({"", "lo", "", "ls", "hi", "", "hs"});
}

} // namespace

bool decodeComparison(Statement &statement) {
  bool isTest = statement.name == "testp";
  if (!isTest && statement.name != "setp")
    return false;
  Instruction &instruction = statement.withOperands(isTest ? 1 : 2);
  Type type = instruction.type = statement.takeType();
  instruction.detail =
      isTest
          ? statement.takeOneOf({"finite", "infinite", "number", "notanumber"})
          : takeOutcomes(statement);
  if (isTest)
    statement.emit(type.bits == 32 ? classify<float> : classify<double>);
  else if (type.kind == Type::Float)
    emitFloat(statement, type.bits == 32 ? compare<float> : compare<double>,
              type, Type{Type::Predicate});
  else
    statement.emit(compare<uint64_t>);
  return instruction.detail >= 0 && instruction.resultCount == 1;
}

} // namespace standin
