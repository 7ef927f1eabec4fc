// Instructions that involve several threads: barriers, shuffles, votes and
// matrix products. The first source of each is the mask of the lanes that take
// part.

#include "KernelMemory.h"
#include "Statement.h"
#include "Warp.h"

#include "dagplan/Support/Fail.h"

#include <cmath>

using dagplan::fail;

namespace standin {
namespace {

enum Shuffle : uint8_t { Up, Down, Butterfly, Indexed };

void shuffle(Warp &warp, const Instruction &instruction) {
  Lanes values{};
  Mask inRange = 0;
  warp.forEachActive([&](int lane) {
    auto source = [&](int index) {
      return warp[instruction.sources[index]][lane];
    };
    int b = source(2) & 31, segment = source(3) >> 8 & 31;
    int limit = (lane & segment) | (source(3) & 31 & ~segment);
    int other =
        std::array{lane - b, lane + b, lane ^ b,
                   (lane & segment) | (b & ~segment)}[instruction.detail];
    bool isValid = instruction.detail == Up ? other >= limit : other <= limit;
    if (!isValid)
      other = lane;
    inRange |= Mask(isValid) << lane;
    // A value from a lane that takes no part is undefined, so poison it.
    values[lane] = (warp.active & source(0)) >> other & 1
                       ? warp[instruction.sources[1]][other]
                       : ~0ULL;
  });
  warp.set(instruction.results[0], values);
  if (instruction.resultCount > 1)
    warp.setPredicate(instruction.results[1], inRange);
}

enum Vote : uint8_t { All, Any, Ballot };

void vote(Warp &warp, const Instruction &instruction) {
  Lanes ballots{};
  Mask result = 0;
  warp.forEachActive([&](int lane) {
    Mask members = warp[instruction.sources[0]][lane] & warp.active;
    ballots[lane] = warp.predicate(instruction.sources[1]) & members;
    result |= Mask(instruction.detail == All ? ballots[lane] == members
                                             : ballots[lane] != 0)
              << lane;
  });
  if (instruction.detail == Ballot)
    warp.set(instruction.results[0], ballots);
  else
    warp.setPredicate(instruction.results[0], result);
}

/// D = A B + C, where A has 8 or 16 rows and `detail` columns, and B has 8
/// columns. The lane 4g + t holds, for each h, j and e:
/// A[g + 8h, t + 4j], B[t + 4j, g] and C[g + 8h, 2t + e].
void multiplyMatrices(Warp &warp, const Instruction &instruction) {
  if (warp.active != allLanes)
    fail("mma needs all lanes of the warp");
  int halves = instruction.resultCount / 2, depth = instruction.detail;
  const Operand *a = &instruction.sources[1], *b = a + halves * depth / 4,
                *c = b + depth / 4;
  std::array<Lanes, 4> d;
  for (int index = 0; index < instruction.resultCount; ++index) {
    d[index] = warp[c[index]];
    for (int k = 0; k < depth; ++k) {
      const Lanes &left = warp[a[k / 4 * halves + index / 2]],
                  &right = warp[b[k / 4]];
      for (int lane = 0; lane < warpSize; ++lane) {
        int row = lane / 4, column = lane % 4 * 2 + index % 2;
        d[index][lane] = bitsOf(std::fma(as<double>(left[row * 4 + k % 4]),
                                         as<double>(right[column * 4 + k % 4]),
                                         as<double>(d[index][lane])));
      }
    }
  }
  for (int index = 0; index < instruction.resultCount; ++index)
    warp.set(instruction.results[index], d[index]);
}

bool decodeMatrixProduct(Statement &statement) {
  int shape = statement.takeOneOf({"m8n8k4", "m16n8k4", "m16n8k8", "m16n8k16"});
  for (const char *modifier : {"aligned", "row", "col", "f64"})
    if (!statement.take(modifier) || shape < 0)
      return false;
  statement.take("rn");
  statement.addSources({{statement.builder.constant(allLanes)}});
  Instruction &instruction = statement.withOperands(3);
  int halves = shape ? 2 : 1, depth = std::array{4, 4, 8, 16}[shape];
  instruction.detail = depth;
  statement.emit(multiplyMatrices);
  return instruction.resultCount == 2 * halves &&
         instruction.sourceCount == 1 + (halves + 1) * depth / 4 + 2 * halves;
}

bool decodeBarrier(Statement &statement) {
  statement.requireArguments(1);
  if (statement.take("warp")) {
    statement.addSources(statement.arguments[0]);
    statement.emit([](Warp &warp, const Instruction &) {
      warp.memory->clock.syncWarp(warp.index);
    });
    return true;
  }
  statement.take("cta");
  statement.take("aligned");
  statement.addSources({{statement.builder.constant(allLanes)}});
  statement.instruction.flow = Flow::Barrier;
  statement.emit(nullptr);
  return true;
}

} // namespace

bool decodeCollective(Statement &statement) {
  std::string_view name = statement.name;
  Instruction &instruction = statement.instruction;
  if (name == "trap") {
    statement.emit([](Warp &, const Instruction &) { fail("trap"); });
    return true;
  }
  if (!statement.take("sync"))
    return false;
  instruction.flow = Flow::WarpSync;
  if (name == "bar" || name == "barrier")
    return decodeBarrier(statement);
  if (name == "mma")
    return decodeMatrixProduct(statement);
  if ((name != "shfl" && name != "vote") || statement.arguments.empty())
    return false;
  statement.addSources(statement.arguments.back());
  statement.arguments.pop_back();
  statement.takeType();
  bool isShuffle = name == "shfl";
  statement.withOperands(isShuffle ? 3 : 1).detail =
      isShuffle ? statement.takeOneOf({"up", "down", "bfly", "idx"})
                : statement.takeOneOf({"all", "any", "ballot"});
  statement.emit(isShuffle ? shuffle : vote);
  return instruction.detail >= 0;
}

} // namespace standin
