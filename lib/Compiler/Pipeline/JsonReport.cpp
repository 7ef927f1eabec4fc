#include "dagplan/Compiler/Pipeline/Planner.h"

#include "dagplan/Format/CheckpointLayout.h"

namespace dagplan {
namespace {

void printMessages(llvm::json::OStream &json, llvm::StringRef name,
                   llvm::ArrayRef<RankReport::Message> messages) {
  json.attributeArray(name, [&] {
    for (const auto &[peer, tag] : messages)
      json.value({peer, tag});
  });
}

void printParts(llvm::json::OStream &json,
                llvm::ArrayRef<RankReport::Part> parts) {
  for (const RankReport::Part &part : parts)
    json.object([&] {
      printMessages(json, "recvs", part.recvs);
      printMessages(json, "sends", part.sends);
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

void forEachFigure(const RankReport &rank, auto visit) {
  visit("groups", rank.groups);
  visit("kernels", rank.launches);
  visit("distinct_kernels", rank.distinctKernels);
  visit("arena_bytes", rank.arenaBytes);
  visit("max_live_bytes", rank.maxLiveBytes);
  visit("scratch_bytes_per_thread", rank.scratchBytes);
  visit("input_bytes", rank.inputBytes);
  visit("output_bytes", rank.outputBytes);
  visit("constant_bytes", rank.constantBytes);
  visit("flops", rank.flops);
  visit("traffic_bytes", rank.trafficBytes);
}

void printRank(llvm::json::OStream &json, const RankReport &rank) {
  json.attribute("rank", rank.rank);
  json.attributeArray("parts", [&] { printParts(json, rank.parts); });
  json.attributeArray("transfers", [&] {
    for (const auto &[record, reason] : rank.transfers)
      json.object([&] { printTransfer(json, record, reason); });
  });
  forEachFigure(rank, [&](const char *name, int64_t value) {
    json.attribute(name, value);
  });
  if (rank.placement)
    rank.placement->print(json);
}

/// With offsets in place of the peers.
RawJson partsOf(const RankReport &rank, int64_t worldSize) {
  RawJson fact;
  llvm::raw_string_ostream stream(fact.text);
  llvm::json::OStream json(stream);
  std::vector<RankReport::Part> parts = rank.parts;
  for (RankReport::Part &part : parts)
    for (auto &[peer, tag] :
         llvm::concat<RankReport::Message>(part.recvs, part.sends))
      peer = offsetToPeer(rank.rank, peer, worldSize);
  json.array([&] { printParts(json, parts); });
  return fact;
}

} // namespace

RankFacts factsOf(const PlanReport &report) {
  RankFacts facts = report.planFacts;
  for (const RankReport &rank : report.ranks)
    forEachFigure(rank, [&](const char *name, int64_t value) {
      facts.add(name, rank.rank, value);
    });
  return facts;
}

void printJson(llvm::raw_ostream &stream, const PlanReport &report,
               const PhaseClock &clock) {
  RankFacts facts = factsOf(report);
  for (const RankReport &rank : report.ranks)
    facts.add("parts", rank.rank, partsOf(rank, facts.size()));
  llvm::json::OStream json(stream);
  json.object([&] {
    json.attribute("cpu", report.cpu);
    json.attribute("distinct_kernels", report.distinctKernels);
    json.attributeBegin("facts");
    json.rawValue(facts.toJson());
    json.attributeEnd();
    if (std::ssize(report.ranks) <= maxListedRanks)
      json.attributeArray("ranks", [&] {
        for (const RankReport &rank : report.ranks)
          json.object([&] { printRank(json, rank); });
      });
    json.attributeBegin("checkpoint");
    json.rawValue(llvm::StringRef(format::printCheckpoint(report.checkpoint)));
    json.attributeEnd();
    json.attributeObject("seconds", [&] {
      for (const auto &[phase, seconds] : clock.seconds())
        json.attribute(phase, seconds);
    });
  });
  stream << "\n";
}

} // namespace dagplan
