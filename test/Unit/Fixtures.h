// Small plans and assertions that the unit tests share.

#pragma once

#include "dagplan/Support/Array.h"
#include "dagplan/Verify/LoadPlan.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace dagplan::test {

/// Whether `action` throws an Error whose message contains `words`.
testing::AssertionResult failsWith(std::string_view words,
                                   const std::function<void()> &action);

/// Positions in the kernel table of `planOf`; Kernels.c has their code.
enum TestKernel : uint8_t { DoubleIntoTile, AddTile, RecordThread };

format::Plan planOf(std::vector<format::RankPlan> ranks);

/// The buffers of `triplingRank`.
enum TriplingBuffer : uint8_t { U, Doubled, Tripled, Next };

/// Returns a rank with a state "u" of `tiles` * 8 numbers. It computes next = 2
/// * u + u by way of a tile buffer, an arena buffer and a copy.
format::RankPlan triplingRank(int64_t tiles);

/// A plan on disk beside the test kernels, for as long as this lives.
class WrittenPlan : public TemporaryFolder {
public:
  explicit WrittenPlan(const format::Plan &plan,
                       std::string_view constants = "");

  /// Replaces the first `from` in one of the plan's files.
  void edit(const std::string &file, std::string_view from,
            std::string_view to) const;
};

template <typename T>
Array arrayOf(DType dtype, std::vector<int64_t> shape,
              const std::vector<T> &values) {
  const auto *bytes = reinterpret_cast<const char *>(values.data());
  return {dtype, std::move(shape), {bytes, bytes + values.size() * sizeof(T)}};
}

template <typename T>
std::vector<T> valuesOf(const ArrayView &array) {
  std::vector<T> values(array.bytes.size() / sizeof(T));
  std::ranges::copy(array.bytes, reinterpret_cast<char *>(values.data()));
  return values;
}

/// Returns `first`, `first + 1` and so on, in float64.
Array counting(std::vector<int64_t> shape, double first = 0);

} // namespace dagplan::test
