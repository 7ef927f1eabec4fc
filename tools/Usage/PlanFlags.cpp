#include "PlanFlags.h"

#include "Usage.h"
#include "dagplan/Format/Placement/Problem.h"
#include "dagplan/Support/Error.h"
#include "dagplan/Verify/CheckPlacement.h"

#include <CLI/CLI.hpp>
#include <charconv>

namespace dagplan {
namespace {

void parseSize(const std::string &text, std::map<std::string, int64_t> &sizes) {
  size_t equals = text.rfind('=');
  const char *end = text.data() + text.size();
  int64_t value = 0;
  auto [stop, error] = std::from_chars(text.data() + (equals + 1), end, value);
  if (equals == std::string::npos || error != std::errc() || stop != end)
    throw CLI::ValidationError("--size", "expected NAME=INTEGER, not " + text);
  if (!sizes.emplace(text.substr(0, equals), value).second)
    throw CLI::ValidationError("--size", text + " repeats a name");
}

/// An option that takes numbers such as 2,2. An Error from `take` is bad usage.
CLI::Option *addNumbers(CLI::App &command, const std::string &name,
                        const std::string &help,
                        const std::function<void(std::vector<int64_t>)> &take) {
  auto parse = [=](const std::string &text) {
    try {
      take(placement::parseIntegers(text));
    } catch (const Error &error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  return command.add_option_function<std::string>(name, parse, help);
}

void addDeviceOptions(CLI::App &command, PlanOptions &options) {
  addNumbers(command, "--devices",
             "How many GPUs each rank has, or their grid (default: 1)",
             [&options](const std::vector<int64_t> &grid) {
               placement::countPositions(grid);
               options.devices = grid;
             })
      ->type_name("N|N,N");
  addNumbers(command, "--page-bytes",
             "The unit in which memory is dealt to GPUs (default: 2 MiB)",
             [&options](const std::vector<int64_t> &numbers) {
               if (numbers.size() != 1)
                 throw Error("expected one number");
               placement::checkPageBytes(numbers.front());
               options.pageBytes = numbers.front();
             })
      ->type_name("BYTES");
}

} // namespace

void addSizeOption(CLI::App &command, GraphOptions &graph) {
  command
      .add_option_function<std::vector<std::string>>(
          "--size",
          [&graph](const std::vector<std::string> &texts) {
            for (const std::string &text : texts)
              parseSize(text, graph.sizes);
          },
          "Fix a size parameter")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
}

void addTargetOption(CLI::App &command, PlanOptions &options) {
  command
      .add_option("--target", options.target,
                  "With none, no kernels are compiled")
      ->check(oneOf({"cpu", "cuda", "none"}))
      ->capture_default_str();
  command
      .add_option("--gpu-arch", options.gpuArch,
                  "The oldest GPU that a CUDA plan runs on")
      ->capture_default_str();
  command.add_flag("--cubins", options.cubins,
                   "Assemble the PTX now, to save that time at start-up");
  addDeviceOptions(command, options);
}

void addCompilingOptions(CLI::App &command, PlanOptions &options) {
  command
      .add_option("--cpu", options.cpu,
                  "The processor to compile for, such as x86-64-v3 or znver3")
      ->capture_default_str();
  command
      .add_option("--math", options.math,
                  "fast fuses any product and sum, ignores the signs of zeros, "
                  "and skips a constant's zeros even against NaN")
      ->check(oneOf({"exact", "fast"}))
      ->capture_default_str();
  command.add_flag("--no-cache", options.noCache,
                   "Neither read nor write compiled kernels");
  command.add_flag("--no-extern", options.noExtern,
                   "Refuse a graph that carries C or CUDA kernels");
}

void addPlanningOptions(CLI::App &command, PlanOptions &options) {
  command
      .add_option("--strategy", options.strategy,
                  "mpms stores at least pytato's nodes; otherwise a cost model "
                  "adds to those that must be in memory")
      ->check(oneOf({"auto", "mpms", "none"}))
      ->capture_default_str();
  command
      .add_option("--partition", options.partition,
                  "How to cut a step at its messages")
      ->check(oneOf({"overlap", "pytato"}))
      ->capture_default_str();
  addCompilingOptions(command, options);
  command
      .add_option("--coalesce-bytes", options.coalesceBytes,
                  "The most bytes of a combined message; 0 combines nothing")
      ->check(CLI::Range(int64_t{0}, INT64_MAX).description(""))
      ->capture_default_str();
  command
      .add_option("--relay-fanout", options.relayFanout,
                  "Spread an array for many ranks along a tree of this degree")
      ->check(CLI::Range(int64_t{1}, INT64_MAX).description(""));
  command
      .add_option("--max-kernels", options.maxKernels,
                  "Fail if a rank's step has more launches")
      ->check(CLI::Range(int64_t{0}, INT64_MAX).description(""));
  command
      .add_option(
          "--memory-budget", options.memoryBudget,
          "The most scratch memory for a rank; values are recomputed to fit")
      ->type_name("BYTES")
      ->check(CLI::Range(int64_t{0}, INT64_MAX).description(""));
  command
      .add_option("--checkpoint-budget", options.checkpointBudget,
                  "The most memory for a rank's snapshot, which lets a "
                  "checkpoint be written in the background")
      ->type_name("BYTES")
      ->check([](const std::string &text) {
        std::string copy = text;
        std::string fault = CLI::Range(int64_t{1}, INT64_MAX)(copy);
        return fault.empty() ? fault : "invalid_option: " + fault;
      });
}

void parsePlanFlags(std::vector<std::string> words, GraphOptions &graph,
                    PlanOptions &options) {
  CLI::App command;
  command.set_help_flag();
  addSizeOption(command, graph);
  addTargetOption(command, options);
  addPlanningOptions(command, options);
  // CLI11 takes them from the back.
  std::ranges::reverse(words);
  try {
    command.parse(words);
  } catch (const CLI::ParseError &error) {
    throw Error(describeBadUsage(command, error.what()));
  }
}

} // namespace dagplan
