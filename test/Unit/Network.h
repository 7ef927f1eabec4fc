// A builder of jobs for the tests of transfers.

#pragma once

#include "Fixtures.h"
#include "dagplan/Runtime/Core/Job.h"
#include "dagplan/Solvers/Transfers/Planner.h"

namespace dagplan::test {

/// A job that only moves arrays. Each source is an input, and each receive an
/// output, named after the array's id on its rank.
class Network {
public:
  struct Value {
    int64_t rank;
    format::BufferId id;
  };

  explicit Network(int64_t ranks);

  /// Adds an input, which is copied into the arena if a `layout` is given.
  Value source(int64_t rank, DType dtype, std::vector<int64_t> shape,
               const std::optional<format::Layout> &layout);
  void send(Value value, int64_t dst, format::Tag tag,
            std::optional<format::Layout> staging = {});
  /// Adds a receive, into the arena, of the array that `sent` is.
  Value receive(int64_t rank, Value sent, format::Tag tag,
                const format::Layout &layout = {});
  /// Adds a send and its receive.
  Value move(Value value, int64_t dst, const format::Tag &tag,
             const format::Layout &layout = {},
             std::optional<format::Layout> staging = {});

  /// Plans the transfers, and gives each arena buffer bytes of its own.
  format::Plan plan(const transfers::Options &options = {}) const;
  format::Plan planApart(int64_t rank) const;

  /// Gives the sources new values, which differ from element to element.
  void setInputs(std::span<runtime::Rank *const> ranks, int64_t seed) const;
  /// Whether each receive has the value of the source that it stems from.
  testing::AssertionResult delivered(std::span<runtime::Rank *const> ranks,
                                     int64_t seed) const;
  /// Runs two steps with different values, and returns each rank's traffic.
  std::vector<runtime::Traffic> expectDelivery(const format::Plan &plan) const;

  std::vector<transfers::RankTraffic> traffic;

private:
  format::BufferId addBuffer(int64_t rank, format::Buffer buffer);
  format::RankPlan assemble(int64_t rank,
                            transfers::RankSchedule schedule) const;
  Array valueOf(Value input, int64_t seed) const;

  /// These are the copies that come before the transfers, and those after them.
  std::vector<format::RankPlan> before;
  std::vector<std::vector<format::Action>> after;
  /// This gives, by rank and id, the input that an array stems from.
  std::map<std::pair<int64_t, format::BufferId>, Value> origins;
};

} // namespace dagplan::test
