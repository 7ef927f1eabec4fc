// Starts and finishes the messages of one rank over any transport, and counts
// their traffic.

#pragma once

#include "dagplan/Format/Plan.h"
#include "dagplan/Runtime/Core/LayoutConverter.h"
#include "dagplan/Runtime/Core/Profile.h"
#include "dagplan/Runtime/Transport/Transport.h"
#include "dagplan/Support/Clock.h"

#include <functional>

namespace dagplan::runtime {

/// A message is named by its position in the plan.
class RankMessages {
public:
  using AddressOf = std::function<char *(format::BufferId)>;

  /// `addressOf` gives the host address of each staging buffer, which must
  /// never change.
  RankMessages(const format::RankPlan &plan, Transport &transport,
               const AddressOf &addressOf);

  void start(int64_t message);
  /// Returns whether the message has been sent or received. The caller repeats
  /// the call until it has.
  bool finish(int64_t message);
  /// Returns whether `finish` would, and does not count the time as waiting.
  bool isDone(int64_t message);

  bool hasMessagesInFlight() const { return inFlight > 0; }
  void progress() { transport.progress(); }

  /// Runs `converter`, and adds its bytes and time to the traffic.
  void convert(const LayoutConverter &converter, const char *from, char *to);

  /// Returns a text such as `rank 1 to send transfer 7 (...)`.
  std::string describeWait(int64_t message) const;
  const Traffic &traffic() const { return counts; }
  Traffic &traffic() { return counts; }

private:
  struct End {
    int64_t handle;
    std::optional<Clock::time_point> waitingSince;
    bool isDone = false;
  };

  End open(const format::Message &message, const AddressOf &addressOf);
  std::string describe(const format::Message &message) const;

  const format::RankPlan &plan;
  Transport &transport;
  std::vector<End> ends;
  int64_t inFlight = 0;
  Traffic counts;
};

} // namespace dagplan::runtime
