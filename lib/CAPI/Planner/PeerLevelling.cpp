// Gathers the message summaries on rank 0, and sends each rank its batches.

#include "PeerLevelling.h"

#include "dagplan/Runtime/Transport/ProcessGroup.h"
#include "dagplan/Verify/Levelling.h"

#include <sstream>

namespace dagplan::capi {
namespace {

/// Returns a line for each rank, with the batches of its receives and sends.
std::string levelAll(std::span<const std::string> texts) {
  std::vector<MessageSummary> summaries;
  for (const std::string &text : texts)
    summaries.push_back(format::parseSummary(text));
  std::string lines;
  for (const auto &[receives, sends] : levelMessages(summaries)) {
    for (const std::vector<int64_t> *list : {&receives, &sends})
      for (int64_t batch : *list)
        lines += std::to_string(batch) + " ";
    lines += '\n';
  }
  return lines;
}

} // namespace

MessageBatches levelWithPeers(runtime::Communicator &peers,
                              const MessageSummary &own) {
  std::vector<std::string> texts = peers.gather(format::printSummary(own));
  std::istringstream stream(
      runtime::ProcessGroup(&peers).runOnRoot([&] { return levelAll(texts); }));
  for (int64_t rank = 0; rank < peers.rank(); ++rank)
    stream.ignore(INT64_MAX, '\n');
  MessageBatches batches{std::vector<int64_t>(own.receives.size()),
                         std::vector<int64_t>(own.sends.size())};
  for (std::vector<int64_t> *list : {&batches.receives, &batches.sends})
    for (int64_t &batch : *list)
      stream >> batch;
  return batches;
}

} // namespace dagplan::capi
