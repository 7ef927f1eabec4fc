#pragma once

#include "dagplan/Compiler/Target/Registry.h"
#include "dagplan/Format/MessageSummary.h"

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace dagplan {

struct GraphOptions {
  std::vector<std::string> paths;
  std::map<std::string, int64_t> sizes;
};

/// How to plan, in the words of `dagplan plan`.
struct PlanOptions {
  /// "auto", "mpms" or "none".
  std::string strategy = "auto";
  /// "overlap" or "pytato".
  std::string partition = "overlap";
  /// A name from the registry of targets, or "none" to compile nothing.
  std::string target = codegen::cpuTargetName;
  std::string cpu = "native";
  /// "exact" or "fast".
  std::string math = "exact";
  bool noCache = false;
  /// The most scratch memory for one rank, with one thread.
  std::optional<int64_t> memoryBudget;
  /// The most snapshot memory for one rank.
  int64_t checkpointBudget = 0;
  int64_t coalesceBytes = 1 << 20, relayFanout = 0;
  bool apart = false;
  /// For `apart`: the folders of the other ranks' plans, if they are known.
  std::vector<std::string> summaries;
  /// For `apart`, in place of `summaries`: asks the other ranks themselves.
  std::function<MessageBatches(const MessageSummary &)> levelWithPeers;
  /// The next four are for a GPU. `devices` is the grid of one rank's GPUs.
  std::string gpuArch = codegen::defaultGpuArch;
  bool cubins = false;
  std::vector<int64_t> devices = {1};
  int64_t pageBytes = 2 << 20;
  /// The most launches in one rank's step.
  std::optional<int64_t> maxKernels;
  /// Refuses a graph that carries native code.
  bool noExtern = false;

  bool isMathFast() const { return math == "fast"; }
  codegen::TargetSpec targetSpec() const {
    return {target, cpu, gpuArch, isMathFast(), cubins, devices, pageBytes};
  }
};

} // namespace dagplan
