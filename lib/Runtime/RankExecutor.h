#pragma once

#include "Task.h"
#include "dagplan/Runtime/Rank.h"

#include <set>

namespace dagplan::runtime {

/// Owns the memory and tasks of one verified rank.
class RankExecutor final : public Rank {
public:
  RankExecutor(format::RankPlan plan, const std::filesystem::path &folder,
               const KernelTable &kernels, Team &team, bool profile);

  const format::RankPlan &plan() const override { return rankPlan; }
  void setInput(const std::string &name, const ArrayView &array) override;
  ArrayView output(const std::string &name) const override;
  std::vector<ActionProfile> profile() const override;

  /// Throws if an input is missing, and then changes nothing.
  void checkInputs() const;
  void step();

private:
  struct Stream {
    format::BufferId buffer;
    int64_t rows = 0, rowBytes = 0;
    std::vector<char> bytes;
  };

  format::RankPlan rankPlan;
  RankMemory memory;
  TaskContext context;
  std::vector<std::unique_ptr<Task>> tasks;
  std::vector<double> taskSeconds;
  std::map<std::string_view, format::BufferId> inputs, outputs;
  std::set<std::string_view> missingInputs;
  std::map<std::string_view, Stream> streams;
  int64_t stepsDone = 0;
  bool midStep = false;
};

} // namespace dagplan::runtime
