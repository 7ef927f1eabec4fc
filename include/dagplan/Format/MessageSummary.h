// What the ranks must know of each other to prove that their messages cannot
// deadlock. It needs no graph and no LLVM, so the runtime can prove it too.

#pragma once

#include "dagplan/Support/DType.h"

#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace dagplan {

/// The integer 1 and the string "1" are different tags.
using Tag = std::variant<int64_t, std::string>;

/// One rank's end of a message.
struct MessageEnd {
  int64_t peer = 0;
  Tag tag;
  DType dtype = DType::Bool;
  std::vector<int64_t> shape;
  /// Errors name the node by this text.
  std::string where;
};

/// A set of one rank's receives: with R receives, k < R is receive k alone, and
/// R + j is the union of `joins[j]`. Sends that wait for much the same receives
/// share joins, where plain lists would grow as sends times receives.
using ReceiveSet = size_t;

struct SendEnd : MessageEnd {
  /// The receives that the data is computed from, if there are any.
  std::optional<ReceiveSet> waitsFor;
};

struct MessageSummary {
  int64_t rank = 0;
  std::vector<MessageEnd> receives;
  std::vector<SendEnd> sends;
  /// Each join lists only sets that are numbered below its own.
  std::vector<std::vector<ReceiveSet>> joins;
};

/// Drops the joins that no send needs, and merges into its user each join that
/// has only one.
void compactJoins(MessageSummary &summary);

/// Gives the batch of each receive and send of a summary. It is 0 if the send
/// waits for nothing, and else one more than the highest batch that it awaits.
struct MessageBatches {
  std::vector<int64_t> receives, sends;
};

namespace format {
/// The text is JSON, as in the plan.json of a rank that was planned apart.
std::string printSummary(const MessageSummary &summary);
MessageSummary parseSummary(std::string_view text);
} // namespace format

} // namespace dagplan
