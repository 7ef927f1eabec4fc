// Collective operations that make a failure on one rank a failure on all, so
// that no rank is left waiting in a call that another will never make.

#pragma once

#include "dagplan/Runtime/Transport/Communicator.h"
#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <cassert>
#include <functional>

// All of this is inline, because the planner's library uses it without linking
// the runtime.
namespace dagplan::runtime {

/// The processes of a job: those of a communicator, or just this one if the
/// communicator is null. Every method that is not a query is collective.
class ProcessGroup {
public:
  explicit ProcessGroup(Communicator *communicator)
      : communicator(communicator) {}
  virtual ~ProcessGroup() = default;

  bool isAlone() const { return !communicator; }
  /// The root is the process that runs rank 0.
  bool isRoot() const { return !communicator || communicator->rank() == 0; }
  /// These give the number of processes, and this one's position among them.
  int64_t size() const { return communicator ? communicator->size() : 1; }
  int64_t position() const { return communicator ? communicator->rank() : 0; }

  /// Replaces `values` by their sums over all processes.
  void sum(std::span<uint64_t> values) const {
    communicate([&] { communicator->sum(values); });
  }
  /// Returns whether `condition` holds in any process.
  bool any(bool condition) const {
    uint64_t count = condition;
    sum({&count, 1});
    return count > 0;
  }
  void barrier() const { any(false); }

  /// Takes a text for each rank of this process. The root gets the texts of all
  /// ranks in order, and the other processes get none.
  std::vector<std::string> gather(std::vector<std::string> texts) const {
    assert((isAlone() || texts.size() == 1) && "an MPI process has one rank");
    communicate([&] { texts = communicator->gather(texts.front()); });
    return texts;
  }
  /// Returns the root's text in every process.
  std::string broadcast(std::string text) const {
    communicate([&] { text = communicator->broadcast(std::move(text)); });
    return text;
  }
  /// Takes a text for each process, and returns those that the processes had
  /// for this one.
  std::vector<std::string> exchange(std::vector<std::string> texts) const {
    assert(std::ssize(texts) == size() && "each process gets one text");
    communicate([&] { texts = communicator->exchange(texts); });
    return texts;
  }

  /// Each process passes its error message, or "" if it has not failed. All of
  /// them get the message of the lowest rank that has one.
  std::optional<std::string> shareFailure(const std::string &message) const {
    if (!any(!message.empty()))
      return std::nullopt;
    std::vector<std::string> all = gather({message});
    auto first = std::ranges::find_if_not(all, &std::string::empty);
    return broadcast(first == all.end() ? "" : *first);
  }

  /// Runs `action`, which must make no collective call, in every process. If it
  /// throws anywhere, all get the message of the lowest rank where it did.
  std::optional<std::string>
  tryOnAll(const std::function<void()> &action) const {
    std::string message;
    try {
      action();
    } catch (const std::exception &error) {
      message = error.what();
    }
    return shareFailure(message);
  }
  /// Works like `tryOnAll`, but throws the message as an Error.
  void runOnAll(const std::function<void()> &action) const {
    if (std::optional<std::string> message = tryOnAll(action))
      throw Error(*message);
  }
  /// Runs `action` in the root alone. Every process gets its result or error.
  std::string runOnRoot(const std::function<std::string()> &action) const {
    std::string result;
    runOnAll([&] { result = isRoot() ? action() : ""; });
    return broadcast(std::move(result));
  }

protected:
  /// A subclass is told here when this process starts and stops waiting for the
  /// others.
  virtual void setWaiting(bool isWaiting) const {}

  Communicator *communicator;

private:
  void communicate(const auto &call) const {
    if (isAlone())
      return;
    setWaiting(true);
    call();
    setWaiting(false);
  }
};

/// Extends `ProcessGroup::runOnAll` to work that makes collective calls itself.
class CollectiveWork {
public:
  explicit CollectiveWork(Communicator *communicator)
      : processes(communicator), rank(communicator ? communicator->rank() : 0) {
  }

  /// A rank on which `work` throws keeps its exception, and the others get an
  /// Error that names the lowest such rank. Before its own collective calls,
  /// `work` must call `throwIfAnyRankFailed`.
  void run(const std::function<void()> &work) {
    try {
      work();
    } catch (const std::exception &error) {
      if (!hasFailed)
        processes.shareFailure(
            concat("rank ", rank, " failed: ", error.what()));
      throw;
    }
    throwIfAnyRankFailed();
  }

  void throwIfAnyRankFailed() {
    if (hasFailed)
      return;
    if (std::optional<std::string> message = processes.shareFailure("")) {
      hasFailed = true;
      throw Error(*message);
    }
  }

private:
  ProcessGroup processes;
  int64_t rank;
  /// Once a failure is shared, the rank that failed makes no more calls.
  bool hasFailed = false;
};

} // namespace dagplan::runtime
