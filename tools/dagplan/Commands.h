#pragma once

#include "dagplan/Driver/Options.h"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

/// The subcommands that need the compiler. Each throws an Error. Only Main.cpp
/// knows how options are spelled, which keeps CLI11 apart from MLIR's headers.
namespace dagplan {

struct GraphOptions {
  std::vector<std::string> paths;
  std::map<std::string, int64_t> sizes;
};

struct ImportOptions {
  GraphOptions graph;
  /// "-" is standard output.
  std::string output = "-";
};
void importCommand(const ImportOptions &options);

struct AnalyzeOptions {
  GraphOptions graph;
  std::string strategy = "none";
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
void planQuietly(const PlanCommandOptions &options);

} // namespace dagplan
