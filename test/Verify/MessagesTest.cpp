// Checks the levelling of message summaries, and the errors for bad ones.

#include "dagplan/Format/MessageSummary.h"
#include "dagplan/Support/Error.h"
#include "dagplan/Verify/Levelling.h"

#include <gtest/gtest.h>

namespace dagplan {
namespace {

/// Each rank forwards what it receives, except that rank 0 may start.
std::vector<MessageSummary> ring(int64_t ranks, bool firstStarts) {
  std::vector<MessageSummary> summaries(ranks);
  for (int64_t rank = 0; rank < ranks; ++rank) {
    SendEnd send;
    send.peer = (rank + 1) % ranks;
    if (rank > 0 || !firstStarts)
      send.waitsFor = 0;
    summaries[rank] = {.rank = rank,
                       .receives = {{.peer = (rank + ranks - 1) % ranks}},
                       .sends = {send}};
  }
  return summaries;
}

std::string faultOf(const std::vector<MessageSummary> &summaries) {
  try {
    levelMessages(summaries);
  } catch (const Error &error) {
    return error.what();
  }
  return "";
}

TEST(Messages, LevelsALongRing) {
  std::vector<MessageBatches> batches = levelMessages(ring(100'000, true));
  EXPECT_EQ(batches[0].sends, std::vector<int64_t>{0});
  EXPECT_EQ(batches[0].receives, std::vector<int64_t>{99'999});
}

TEST(Messages, PrintsOnlyTheStartOfALongCycle) {
  std::string fault = faultOf(ring(4096, false));
  EXPECT_TRUE(fault.starts_with("transfer_cycle"));
  EXPECT_TRUE(fault.ends_with("and 4080 more, back to the first"));
}

TEST(Messages, RefusesDamagedSummaries) {
  std::vector<std::vector<MessageSummary>> jobs(3, ring(2, true));
  jobs[0][1].rank = 0;
  jobs[1][1].sends[0].waitsFor = 1;
  jobs[2][1].joins = {{0, 1}};
  for (const std::vector<MessageSummary> &job : jobs)
    EXPECT_TRUE(faultOf(job).starts_with("invalid_record"));
}

TEST(Messages, KeepsOnlyJoinsThatSendsNeedOrShare) {
  MessageSummary summary;
  summary.receives.resize(4);
  // Set 4 has one user, 5 is shared, and no send needs 6.
  summary.joins = {{0, 1}, {4, 0}, {5, 3}, {5, 2}, {5, 3}};
  summary.sends.resize(2);
  summary.sends[0].waitsFor = 7;
  summary.sends[1].waitsFor = 8;
  compactJoins(summary);
  std::vector<std::vector<ReceiveSet>> expected{{0, 1}, {2, 4}, {3, 4}};
  EXPECT_EQ(summary.joins, expected);
  EXPECT_EQ(summary.sends[0].waitsFor, 5);
  EXPECT_EQ(summary.sends[1].waitsFor, 6);
}

} // namespace
} // namespace dagplan
