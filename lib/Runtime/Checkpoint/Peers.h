#pragma once

#include "dagplan/Runtime/Core/Job.h"

#include <functional>

namespace dagplan::checkpoint {

/// The processes of a job, be they one or many, between two steps.
class Peers {
public:
  Peers(runtime::Job &job, runtime::Communicator *communicator)
      : ranks(job.ranks()), communicator(communicator) {}

  bool isAlone() const { return !communicator; }
  bool isFirst() const { return !communicator || communicator->rank() == 0; }

  void sum(std::span<uint64_t> values) const;
  /// From a text for each own rank; all ranks' texts in the first process.
  std::vector<std::string> gather(std::vector<std::string> own) const;
  std::string broadcast(std::string text) const;
  /// Each process gives the bytes that it wants. This one may take as many as
  /// the earlier ones on its host and in its control groups leave.
  int64_t memoryLeftFor(int64_t bytes) const;

  /// Runs `action` everywhere. If it throws anywhere, all get the message of
  /// the lowest rank where it did.
  std::optional<std::string>
  findFault(const std::function<void()> &action) const;
  /// The same, but throws the message.
  void together(const std::function<void()> &action) const;
  /// The first process's result or Error, everywhere.
  std::string onFirst(const std::function<std::string()> &action) const;

  /// What status reports say of this process until further notice.
  void enter(std::string_view phase) const;

private:
  void announce(bool awaitsPeers) const;

  std::span<runtime::Rank *const> ranks;
  runtime::Communicator *communicator;
  mutable std::string_view phase;
};

} // namespace dagplan::checkpoint
