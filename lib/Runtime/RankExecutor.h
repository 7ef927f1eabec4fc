#pragma once

#include "Task.h"
#include "dagplan/Runtime/Rank.h"

#include <set>

namespace dagplan::runtime {

/// Owns the memory and tasks of one verified rank.
class RankExecutor final : public Rank {
public:
  RankExecutor(format::RankPlan plan, const std::filesystem::path &folder,
               const KernelTable &kernels, Team &team, Transport &transport,
               bool profile);

  const format::RankPlan &plan() const override { return rankPlan; }
  void setInput(const std::string &name, const ArrayView &array) override;
  ArrayView output(const std::string &name) const override;
  std::vector<ActionProfile> profile() const override;
  const Traffic &traffic() const override { return mailbox.traffic(); }

  /// Throws if an input is missing, and then changes nothing.
  void checkInputs() const;
  void beginStep();
  /// Runs actions until the step ends or one must wait. Returns whether any
  /// ran.
  bool advance();
  bool isMidStep() const { return midStep; }
  /// Of a rank that is waiting.
  std::string describeWait() const;

private:
  struct Stream {
    format::BufferId buffer;
    int64_t rows = 0, rowBytes = 0;
    std::vector<char> bytes;
  };

  format::RankPlan rankPlan;
  RankMemory memory;
  Mailbox mailbox;
  TaskContext context;
  std::vector<std::unique_ptr<Task>> tasks;
  std::vector<double> taskSeconds;
  std::map<std::string_view, format::BufferId> inputs, outputs;
  std::set<std::string_view> missingInputs;
  std::map<std::string_view, Stream> streams;
  int64_t stepsDone = 0;
  bool midStep = false;
  size_t nextTask = 0;
  /// When profiling: when the rank came to its next task.
  std::optional<Clock::time_point> taskStart;
};

} // namespace dagplan::runtime
