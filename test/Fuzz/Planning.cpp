// Runs the pipeline on a fuzzed graph, and tells the user's faults from the
// planner's own.

#include "Planning.h"
#include "Fuzz.h"

#include "dagplan/Compiler/Pipeline/Planner.h"
#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Hash.h"
#include "dagplan/Verify/LoadPlan.h"

#include "mlir/Parser/Parser.h"

namespace dagplan::fuzz {
namespace {

PlanOptions optionsFor(std::string_view input, bool hasKernels) {
  Hash bits = hashBytes(input);
  auto pick = [&]<typename T>(std::initializer_list<T> choices) {
    return choices.begin()[(bits >>= 8) % choices.size()];
  };
  // No machine code is made, because that takes most of the time, and because a
  // graph's external kernels could do anything.
  using enum TargetKind;
  TargetKind target = pick({None, None, Cpu, Gpu});
  PlanOptions options;
  options.strategy =
      pick({Strategy::Auto, Strategy::Auto, Strategy::Mpms, Strategy::None});
  options.partition = pick({Partitioning::Overlap, Partitioning::Pytato});
  options.target = hasKernels ? None : target;
  options.cpu = pick({"x86-64", "x86-64-v3", "x86-64-v4"});
  options.noCache = true;
  if (options.target == Gpu)
    options.devices = {pick({1, 2})};
  return options;
}

/// Knows all that may still be wrong with a graph after the first phase. Other
/// errors come from the planner's checks of its own work.
bool blamesTheGraph(llvm::StringRef error) {
  return error.contains("out of range") || error.contains("row starts must") ||
         error.contains("the limit is");
}

std::string printed(mlir::ModuleOp module) {
  std::string text;
  llvm::raw_string_ostream(text) << module;
  return text;
}

} // namespace

void tryPlanning(LoadedModule &loaded, std::string_view input) {
  mlir::ModuleOp module = loaded.module();
  std::string text = printed(module);
  auto parsed = mlir::parseSourceString<mlir::ModuleOp>(
      text, mlir::ParserConfig(&loaded.context()));
  require(parsed && printed(*parsed) == text, "the IR parses as it prints");

  PlanOptions options =
      optionsFor(input, !module.getOps<dag::KernelOp>().empty());
  std::filesystem::path folder = freshFolder("plan");
  PhaseClock clock;
  try {
    loaded.require(planGraph(module, options, folder, clock));
  } catch (const Error &error) {
    require(clock.seconds().empty() || blamesTheGraph(error.what()),
            concat("this is a fault of the graph: ", error.what()));
    return;
  }
  require(succeeds([&] { format::loadPlan(folder); }), "a new plan loads");
}

} // namespace dagplan::fuzz
