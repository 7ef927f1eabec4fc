// Declares the subcommands that need the compiler. They take plain structs, so
// no source file has to compile both CLI11 and MLIR's headers.

#pragma once

#include "dagplan/Compiler/Pipeline/Options.h"

#include <filesystem>

/// Each command throws an Error if it fails.
namespace dagplan {

namespace runtime {
struct FailedStep;
} // namespace runtime

struct ImportOptions {
  GraphOptions graph;
  /// "-" is standard output.
  std::string output = "-";
};
void importCommand(const ImportOptions &options);

struct AnalyzeOptions {
  GraphOptions graph;
  /// Only the strategy can be chosen.
  PlanOptions plan{.strategy = Strategy::None};
  bool withoutOutputs = false;
  bool json = false;
};
void analyzeCommand(const AnalyzeOptions &options);

struct PlanCommandOptions {
  GraphOptions graph;
  PlanOptions plan;
  std::string output;
  bool json = false;
};
void planCommand(const PlanCommandOptions &options);
/// Plans into the existing, empty folder `options.output`, and prints nothing.
/// Returns the files that it has read.
std::vector<std::filesystem::path>
planQuietly(const PlanCommandOptions &options);

/// Implements `GraphPlanner::diagnose`.
std::optional<std::string> diagnoseStep(const runtime::FailedStep &step,
                                        const std::vector<std::string> &graphs);

/// Takes the one file of `options.graph` as IR of the plan dialect.
void emitCommand(const PlanCommandOptions &options);

struct ExplainOptions {
  /// The paths may name a plan instead of a graph.
  GraphOptions graph;
  PlanOptions plan;
  /// The name of a planning flag that was given, which is an error for a plan.
  std::string planningOption;
  std::optional<std::string> node, html, dot, profile;
  std::vector<int64_t> ranks;
  int64_t top = 10;
  bool json = false;
};
void explainCommand(const ExplainOptions &options);
/// Compares the two paths of `options.graph`.
void diffCommand(const ExplainOptions &options);

/// Flushes `llvm::outs()`, and throws an Error if it could not be written.
void finishOutput();

/// While this lives, running out of memory or threads ends the command with an
/// error. MLIR cannot be unwound, and its thread pool would drop an exception.
struct ExitOnExhaustion {
  ExitOnExhaustion();
  ExitOnExhaustion(const ExitOnExhaustion &) = delete;
  ExitOnExhaustion &operator=(const ExitOnExhaustion &) = delete;
  ~ExitOnExhaustion();
};

} // namespace dagplan
