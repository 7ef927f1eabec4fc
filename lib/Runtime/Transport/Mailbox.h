#pragma once

#include "dagplan/Format/Plan.h"
#include "dagplan/Runtime/Core/LayoutConverter.h"
#include "dagplan/Runtime/Core/Profile.h"
#include "dagplan/Runtime/Transport/Transport.h"
#include "dagplan/Support/Clock.h"

#include <functional>

namespace dagplan::runtime {

/// Moves the staging buffers of one rank's transfer records, over any
/// transport. A message is named by its position in the plan.
class Mailbox {
public:
  using AddressOf = std::function<char *(format::BufferId)>;

  /// `addressOf` says where each staging buffer is on the host, for good.
  Mailbox(const format::RankPlan &plan, Transport &transport,
          const AddressOf &addressOf);

  void start(int64_t message);
  /// Whether the message has gone, or has arrived.
  bool finish(int64_t message);

  bool hasMessagesInFlight() const { return inFlight > 0; }
  void progress() { transport.progress(); }

  /// Converts or copies, and counts it as such.
  void convert(const LayoutConverter &converter, const char *from, char *to);

  /// Such as `rank 1 to send transfer 7 (...)`.
  std::string describeWait(int64_t message) const;
  const Traffic &traffic() const { return counts; }
  Traffic &traffic() { return counts; }

private:
  struct End {
    int64_t handle;
    std::optional<Clock::time_point> waitingSince;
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
