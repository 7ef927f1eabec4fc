// Times the phases, and writes the report of `dagplan plan` as JSON.

#include "dagplan/Compiler/Pipeline/PlanReport.h"

#include "dagplan/Format/PlanFields.h"

namespace dagplan {
namespace {

/// `mapPeer` gives the number to write for each peer.
RawJson partsJson(const RankReport &rank, auto mapPeer) {
  JsonWriter json;
  auto writeEnd = [&](const std::pair<int64_t, Tag> &end) {
    json.tuple(mapPeer(end.first), end.second);
  };
  json.array(rank.parts, [&](const RankReport::Part &part) {
    json.object([&] {
      json.key("recvs").array(part.recvs, writeEnd);
      json.key("sends").array(part.sends, writeEnd);
    });
  });
  return {json.take()};
}

void writeTransfer(JsonWriter &json, const format::Transfer &record,
                   const std::string &reason) {
  json.field("id", record.id);
  json.field("dst", record.dst);
  json.field("tag", record.tag);
  const format::Layout &layout = record.staging.layout;
  if (layout.isDense())
    json.field("layout", "dense");
  else
    json.key("layout").object([&] { json.field("tile", layout.tile); });
  json.field("fill", format::fillName(record.staging.fill));
  json.field("reason", reason);
  json.field("message", record.message);
  json.field("bytes", record.bytes);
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

void writeRank(JsonWriter &json, const RankReport &rank) {
  json.field("rank", rank.rank);
  json.field("parts", partsJson(rank, std::identity()));
  json.key("transfers").array(rank.transfers, [&](const auto &entry) {
    json.object([&] { writeTransfer(json, entry.first, entry.second); });
  });
  forEachFigure(
      rank, [&](const char *name, int64_t value) { json.field(name, value); });
  if (rank.placement)
    json.field("placement", *rank.placement);
}

} // namespace

void PhaseClock::finish(llvm::StringRef name) {
  phases[name] += secondsSince(last);
  last = Clock::now();
}

RankFacts factsOf(const PlanReport &report) {
  RankFacts facts = report.planFacts;
  for (const RankReport &rank : report.ranks)
    forEachFigure(rank, [&](const char *name, int64_t value) {
      facts.add(name, rank.rank, value);
    });
  return facts;
}

std::string printJson(const PlanReport &report, const PhaseClock &clock) {
  RankFacts facts = factsOf(report);
  // With offsets in place of peers, the ranks of a regular job have equal
  // facts.
  for (const RankReport &rank : report.ranks)
    facts.add("parts", rank.rank, partsJson(rank, [&](int64_t peer) {
                return offsetToPeer(rank.rank, peer, int64_t(facts.size()));
              }));
  std::string text = jsonObject([&](JsonWriter &json) {
    json.field("cpu", report.cpu);
    json.field("distinct_kernels", report.distinctKernels);
    json.field("facts", facts);
    if (std::ssize(report.ranks) <= maxListedRanks)
      json.key("ranks").array(report.ranks, [&](const RankReport &rank) {
        json.object([&] { writeRank(json, rank); });
      });
    json.field("checkpoint", report.checkpoint);
    json.key("seconds").object([&] {
      for (const auto &[phase, seconds] : clock.seconds())
        json.field(phase, seconds);
    });
  });
  return text + "\n";
}

} // namespace dagplan
