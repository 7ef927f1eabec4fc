#include "Compiler.h"

#include "dagplan/Driver/Planner.h"
#include "dagplan/PlanFormat/PlanFolder.h"

#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/FormatVariadic.h"

namespace dagplan {
namespace {

void printMessages(llvm::json::OStream &json, llvm::StringRef name,
                   llvm::ArrayRef<RankReport::Message> messages) {
  json.attributeArray(name, [&] {
    for (const auto &[peer, tag] : messages)
      json.value({peer, tag});
  });
}

void printTransfer(llvm::json::OStream &json, const format::Transfer &record,
                   llvm::StringRef reason) {
  json.attribute("id", record.id);
  json.attribute("dst", record.dst);
  std::visit([&](const auto &tag) { json.attribute("tag", tag); }, record.tag);
  const format::Layout &layout = record.staging.layout;
  json.attribute("layout", layout.isDense()
                               ? llvm::json::Value("dense")
                               : llvm::json::Object{{"tile", layout.tile}});
  json.attribute("fill",
                 llvm::StringRef(format::fillName(record.staging.fill)));
  json.attribute("reason", reason);
  json.attribute("message", record.message);
  json.attribute("bytes", record.bytes);
}

void printRank(llvm::json::OStream &json, const RankReport &rank) {
  json.attribute("rank", rank.rank);
  json.attributeArray("parts", [&] {
    for (const RankReport::Part &part : rank.parts)
      json.object([&] {
        printMessages(json, "recvs", part.recvs);
        printMessages(json, "sends", part.sends);
      });
  });
  json.attributeArray("transfers", [&] {
    for (const auto &[record, reason] : rank.transfers)
      json.object([&] { printTransfer(json, record, reason); });
  });
  json.attribute("groups", rank.groups);
  json.attribute("kernels", rank.launches);
  json.attribute("distinct_kernels", rank.distinctKernels);
  json.attribute("arena_bytes", rank.arenaBytes);
  json.attribute("max_live_bytes", rank.maxLiveBytes);
  json.attribute("scratch_bytes_per_thread", rank.scratchBytes);
  json.attribute("input_bytes", rank.inputBytes);
  json.attribute("output_bytes", rank.outputBytes);
  json.attribute("constant_bytes", rank.constantBytes);
  json.attribute("flops", rank.flops);
  json.attribute("traffic_bytes", rank.trafficBytes);
}

void printJson(const PlanReport &report, const PhaseClock &clock) {
  llvm::json::OStream json(llvm::outs());
  json.object([&] {
    json.attribute("cpu", report.cpu);
    json.attribute("distinct_kernels", report.distinctKernels);
    json.attributeArray("ranks", [&] {
      for (const RankReport &rank : report.ranks)
        json.object([&] { printRank(json, rank); });
    });
    json.attributeObject("seconds", [&] {
      for (const auto &[phase, seconds] : clock.seconds())
        json.attribute(phase, seconds);
    });
  });
  llvm::outs() << "\n";
}

void printSummary(const PlanReport &report, const PhaseClock &clock,
                  llvm::StringRef folder) {
  constexpr size_t maxRanksShown = 8;
  double seconds = llvm::sum_of(llvm::make_second_range(clock.seconds()));
  llvm::outs() << llvm::formatv(
      "planned {0} in {1:f2} s: {2} distinct kernels for {3}\n", folder,
      seconds, report.distinctKernels, report.cpu);
  for (const RankReport &rank :
       llvm::ArrayRef(report.ranks).take_front(maxRanksShown))
    llvm::outs() << llvm::formatv(
        "  rank {0}: {1} launches in {2} groups, {3:f2} MiB of scratch; a step "
        "has "
        "{4:f2} MFLOP and moves {5:f2} MiB\n",
        rank.rank, rank.launches, rank.groups, double(rank.arenaBytes) / 0x1p20,
        double(rank.flops) / 1e6, double(rank.trafficBytes) / 0x1p20);
  if (report.ranks.size() > maxRanksShown)
    llvm::outs() << "  and " << report.ranks.size() - maxRanksShown
                 << " more ranks\n";
}

PlanReport planInto(Compiler &compiler, const PlanCommandOptions &options,
                    const std::filesystem::path &folder, PhaseClock &clock) {
  clock.finish("import");
  mlir::FailureOr<PlanReport> report =
      planGraph(compiler.module(), options.plan, folder, clock);
  compiler.require(report);
  return std::move(*report);
}

} // namespace

void planCommand(const PlanCommandOptions &options) {
  PhaseClock clock;
  StagedFolder folder = format::stagePlanFolder(options.output);
  auto compiler = std::make_unique<Compiler>(options.graph);
  PlanReport report = planInto(*compiler, options, folder.path(), clock);
  // The process is about to end, and freeing a large graph takes a while.
  llvm::BuryPointer(std::move(compiler));
  folder.publish();
  if (options.json)
    printJson(report, clock);
  else
    printSummary(report, clock, options.output);
  finishOutput();
}

void planQuietly(const PlanCommandOptions &options) {
  PhaseClock clock;
  Compiler compiler(options.graph);
  planInto(compiler, options, options.output, clock);
}

} // namespace dagplan
