// Puts an origin and a bad result into words, in terms of the graph as written.

#pragma once

#include "RankReplay.h"
#include "dagplan/Origin/FindOrigin.h"

namespace dagplan::origin {

/// The op that each node was before it became maps, by the node's location.
using NodeKinds = llvm::DenseMap<mlir::Location, llvm::StringRef>;

class Describer {
public:
  Describer(const runtime::FailedStep &step, const Names &names,
            const NodeKinds &kinds)
      : step(step), names(names), kinds(kinds) {}

  /// Returns a text such as "element [3] of output 'y' is nan on rank 0".
  std::string describeResult(const runtime::FailedRank &rank,
                             const runtime::BadResult &result,
                             int64_t element) const;
  /// Returns a text such as "in step 3".
  std::string describeStep() const;
  /// Returns the first lines of the error. It evaluates the operands of the
  /// origin's op again, which `replay` must have.
  std::string describeOrigin(RankReplay &replay, Mailbox &mailbox,
                             Origin origin) const;

private:
  std::string nameOf(const std::string &key, const std::string &usual) const;
  std::string describeRank(int64_t rank) const;
  /// Names an op's node, or an element of it.
  std::string describeOp(mlir::Operation *op,
                         std::optional<int64_t> element) const;

  const runtime::FailedStep &step;
  const Names &names;
  const NodeKinds &kinds;
};

} // namespace dagplan::origin
