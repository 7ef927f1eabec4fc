// Implements Rank on top of an Engine, for any kind of hardware.

#pragma once

#include "Bindings.h"
#include "RankCheck.h"
#include "dagplan/Runtime/Core/Rank.h"

#include <map>
#include <memory>

namespace dagplan::runtime {

/// The plan must have been verified.
class RankExecutor final : public Rank {
public:
  RankExecutor(format::RankPlan plan, const EngineFactory &makeEngine,
               const EngineContext &context);

  const format::RankPlan &plan() const override { return rankPlan; }
  void setInput(const std::string &name, const ArrayView &array) override;
  void bindInput(size_t index, const ArrayView &array) override {
    bindings.bindInput(index, array, stepsDone);
  }
  void bindOutput(size_t index, std::span<char> bytes) override {
    bindings.bindOutput(index, bytes);
  }
  GpuArray placeInput(size_t index, const ArrayView &array) override {
    return bindings.placeInput(index, array);
  }
  void bindGpuInput(size_t index, const GpuArray &array) override {
    bindings.bindGpuInput(index, array, stepsDone);
  }
  GpuArray gpuOutput(size_t index) override;
  void releaseArrays() override {
    hasOutputs = false;
    bindings.releaseArrays();
  }
  ArrayView input(const std::string &name) const override;
  ArrayView output(const std::string &name) const override;
  StateView state(const std::string &name) override;
  void markStateGiven(const std::string &name) override;
  bool isStateFresh(const std::string &name) const override;
  void readState(const std::string &name, int64_t offset,
                 std::span<char> bytes) const override;
  void writeState(const std::string &name, int64_t offset,
                  std::span<const char> bytes) override;
  void exemptOutput(size_t index, bool isExempt) override;
  bool isOutputClean(size_t index) const override;
  std::vector<ActionProfile> profile() const override;
  const Traffic &traffic() const override {
    engine->finishQueuedStep();
    return engine->traffic();
  }
  Peaks measurePeaks() const override { return engine->measurePeaks(); }
  std::vector<GpuInfo> gpus() const override { return engine->gpus(); }

  /// Throws, without changing anything, if the bindings do not allow a step.
  void checkInputs() { bindings.check(stepsDone); }
  void beginStep(bool mayReturnEarly);
  /// Runs actions until the step ends or one must wait. Returns false if it
  /// did nothing but wait for a message.
  bool advance();
  bool isMidStep() const { return midStep; }
  int64_t steps() const { return stepsDone; }
  void setSteps(int64_t steps);
  /// Describes the message that the rank is waiting for.
  std::string describeWait() const;
  /// The job must have a check.
  RankCheck &check() { return *resultCheck; }

private:
  void requireCheck() const;
  size_t indexOfInput(const std::string &name) const;
  size_t inputOfState(const std::string &name) const;
  /// Throws if the state lacks those bytes, or if a step has failed part-way.
  format::BufferId bufferOfState(const std::string &name, int64_t offset,
                                 size_t bytes) const;

  format::RankPlan rankPlan;
  std::unique_ptr<Engine> engine;
  Bindings bindings;
  std::unique_ptr<RankCheck> resultCheck;
  /// The position of each name in the plan's list.
  std::map<std::string_view, size_t> inputs, outputs;
  int64_t stepsDone = 0, stepsTimed = 0;
  bool midStep = false, hasOutputs = false;
};

} // namespace dagplan::runtime
