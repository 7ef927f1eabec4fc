// Hashes states in small chunks, so that one on a GPU needs no full copy on the
// host.

#include "FirstValues.h"

#include "StateBytes.h"
#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Hash.h"

#include <algorithm>
#include <numeric>

namespace dagplan::checkpoint {
namespace {

constexpr const char *allZeros = "zeros";

std::string hashState(const runtime::Rank &rank,
                      const format::StateLayout &state) {
  int64_t bytes = checkedBytes(state.dtype, state.shape).value_or(0);
  std::vector<char> buffer(std::min(bytes, pieceBytes));
  Hasher hasher;
  char anyBits = 0;
  for (int64_t offset = 0; offset < bytes; offset += pieceBytes) {
    auto piece = std::span(buffer).first(std::min(pieceBytes, bytes - offset));
    rank.readState(state.name, offset, piece);
    hasher.add(piece);
    if (anyBits == 0)
      anyBits =
          std::reduce(piece.begin(), piece.end(), char{}, std::bit_or<char>());
  }
  return anyBits == 0 ? allZeros : toHex(hasher.digest());
}

} // namespace

FirstValues hashFirstValues(const LocalRank &local, int64_t step) {
  FirstValues values;
  // A state that was never written holds zeros, and a paged one has no memory
  // to read them from yet.
  for (const format::StateLayout &state : local.layout.states)
    values[state.name] = step == 0 && !local.rank->isStateFresh(state.name)
                             ? allZeros
                             : hashState(*local.rank, state);
  return values;
}

void compareFirstValues(const LocalRank &local, const FirstValues &saved) {
  for (const format::StateLayout &state : local.layout.states) {
    auto first = saved.find(state.name);
    if (first != saved.end() && local.rank->isStateFresh(state.name) &&
        hashState(*local.rank, state) != first->second)
      fail("input_mismatch: rank ", local.number(), ", state '", state.name,
           "': its first value is not that of the saved run; to go on with "
           "that run, load the plan again and give the same value or none, or "
           "else start this one in another folder");
  }
}

} // namespace dagplan::checkpoint
