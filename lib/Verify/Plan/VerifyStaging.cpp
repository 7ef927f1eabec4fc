// Checks that what is sent as staged is staged, and that nothing disturbs a
// message in flight.

#include "VerifyRank.h"

#include "dagplan/Support/Fail.h"

namespace dagplan::format {
namespace {

/// Follows one step, and keeps track of what each buffer holds and which ones
/// the network is using.
class StagingVerifier {
public:
  explicit StagingVerifier(const RankPlan &rank)
      : rank(rank), buffers(rank.buffers.size()), phases(rank.messages.size()) {
  }

  void verify() {
    for (const Action &action : rank.actions) {
      if (const auto *start = std::get_if<Start>(&action))
        advance(start->message, Phase::Unstarted, Phase::InFlight);
      else if (const auto *wait = std::get_if<Wait>(&action))
        advance(wait->message, Phase::InFlight, Phase::Done);
      else
        forEachAccess(rank, action, [&](BufferId id, bool writes, int64_t) {
          access(id, writes);
        });
    }
    for (size_t k = 0; k < phases.size(); ++k)
      if (phases[k] != Phase::Done)
        refuseOrder(rank.messages[k]);
  }

private:
  enum class Phase : uint8_t { Unstarted, InFlight, Done };

  /// Identifies one version of an array, in one layout.
  struct StagedValue {
    BufferId array;
    int64_t version;
    Layout layout;
    bool operator==(const StagedValue &) const = default;
  };

  struct Status {
    /// This counts the writes to the buffer.
    int64_t version = 0;
    int64_t sends = 0;
    bool arriving = false;
    std::optional<StagedValue> holds;
  };

  [[noreturn]] static void refuseOrder(const Message &message) {
    fail("invalid_record: message ", message.id,
         " must be started once and then waited for once");
  }

  void access(BufferId id, bool writes) {
    Status &status = buffers[id];
    if (status.arriving || (writes && status.sends > 0))
      fail("not_staged: ", describeBuffer(rank, id), " is ",
           writes ? "written" : "read", " while its message is in flight");
    if (writes) {
      ++status.version;
      status.holds.reset();
    }
  }

  StagedValue valueOf(const MessagePart &part) const {
    return {part.array, buffers[part.array].version,
            transferOf(rank, part).staging.layout};
  }

  void startSend(const MessagePart &part) {
    const Transfer &record = transferOf(rank, part);
    Status &staged = buffers[part.staged];
    if (record.staging.fill == Fill::Copy) {
      access(part.array, false);
      access(part.staged, true);
      staged.holds = valueOf(part);
    }
    access(part.staged, false);
    if (part.staged == part.array ? staged.version == 0 && record.bytes > 0
                                  : staged.holds != valueOf(part))
      fail("not_staged: ", describeTransfer(record),
           " is marked as staged, but ", describeBuffer(rank, part.staged),
           " does not hold its value as ",
           describeLayout(record.staging.layout));
    ++staged.sends;
  }

  void finishReceive(const MessagePart &part) {
    buffers[part.staged].arriving = false;
    if (part.staged == part.array)
      return;
    access(part.array, true);
    buffers[part.staged].holds = valueOf(part);
  }

  void advance(int64_t index, Phase from, Phase to) {
    const Message &message = rank.messages[index];
    if (phases[index] != from)
      refuseOrder(message);
    phases[index] = to;
    bool sends = message.direction == Direction::Send;
    for (const MessagePart &part : message.parts) {
      if (sends && to == Phase::InFlight) {
        startSend(part);
      } else if (sends) {
        --buffers[part.staged].sends;
      } else if (to == Phase::InFlight) {
        access(part.staged, true);
        buffers[part.staged].arriving = true;
      } else {
        finishReceive(part);
      }
    }
  }

  const RankPlan &rank;
  std::vector<Status> buffers;
  std::vector<Phase> phases;
};

} // namespace

void verifyStaging(const RankPlan &rank) {
  if (!rank.messages.empty())
    StagingVerifier(rank).verify();
}

} // namespace dagplan::format
