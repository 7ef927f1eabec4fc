// Defines `dagplan checkpoint`, which shows what stored checkpoints hold and
// what those of a plan would hold.

#include "RunCommands.h"

#include "dagplan/Format/Captures.h"
#include "dagplan/Format/CheckpointLayout.h"
#include "dagplan/Runtime/Checkpoint/StoredCheckpoint.h"
#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Json.h"
#include "dagplan/Verify/LoadPlan.h"

#include <CLI/CLI.hpp>

#include <iostream>

namespace fs = std::filesystem;

namespace dagplan {
namespace {

constexpr int64_t maxRanksShown = 4;

std::string
describeDistribution(const std::optional<format::Distribution> &distribution) {
  if (!distribution)
    return "";
  return distribution->sameOnAllRanks
             ? ", the same on all ranks"
             : concat(", global rows in '", distribution->rows, "'");
}

std::string describeState(const format::StateLayout &state, uint64_t step) {
  format::SavedPart part = format::savedPart(state, step);
  return concat("    state '", state.name,
                "': ", describeArray(state.dtype, state.shape), ", ",
                state.contents == "prefix"
                    ? concat("a prefix of ", part.shape[state.axis],
                             " along axis ", state.axis)
                    : "a value",
                ", ", part.bytes(), " bytes",
                describeDistribution(state.distribution), "\n");
}

std::string describeOtherRanks(int64_t ranks) {
  return ranks > maxRanksShown
             ? concat("  and ", ranks - maxRanksShown, " more ranks\n")
             : "";
}

std::string describeCheckpoint(const fs::path &path) {
  checkpoint::Manifest manifest = checkpoint::readManifest(path);
  int64_t ranks = std::ssize(manifest.indexes), bytes = 0;
  std::string details;
  for (int64_t rank = 0; rank < ranks; ++rank) {
    checkpoint::Index index = checkpoint::readIndex(path, manifest, rank);
    for (const checkpoint::SavedState &saved : index.states)
      bytes += saved.file.bytes;
    if (rank >= maxRanksShown)
      continue;
    details += concat("  rank ", rank, "\n");
    for (const checkpoint::SavedState &saved : index.states)
      details += describeState(saved.state, manifest.step);
    for (const checkpoint::GuardedInput &input : index.inputs)
      details +=
          concat("    input '", input.name,
                 "': ", describeArray(input.dtype, input.shape), ", ",
                 input.role, describeDistribution(input.distribution), "\n");
  }
  return concat(path.string(), ": step ", manifest.step, " (every ",
                manifest.every, "), ranks: ", ranks, ", ", bytes,
                " bytes, schema ", manifest.schema, "\n", details,
                describeOtherRanks(ranks));
}

void writeRanges(JsonWriter &json, const format::RankPlan &rank,
                 const format::RankCheckpoint &layout, uint64_t step) {
  auto ranges = format::byteRanges(layout.states, step);
  int64_t bytes = 0;
  for (const auto &range : ranges)
    bytes += range.end - range.begin;
  json.field("rank", rank.rank);
  json.field("bytes", bytes);
  json.key("ranges").array(ranges, [&](const auto &range) {
    json.object([&] {
      json.field("buffer", range.buffer);
      json.field("begin", range.begin);
      json.field("end", range.end);
      json.field("packed_offset", range.packedOffset);
    });
  });
  json.key("checkpoint").raw(format::printCheckpoint(layout));
}

std::string describeRank(const format::RankPlan &rank,
                         const format::RankCheckpoint &layout, uint64_t step) {
  std::string text = concat("  rank ", rank.rank, "\n");
  for (const format::StateLayout &state : layout.states)
    text += describeState(state, step);
  for (const format::InputRole &input : layout.inputs)
    text += concat("    input '", input.name, "': ", input.role,
                   describeDistribution(input.distribution), "\n");
  return text;
}

void inspectCommand(const std::string &path, bool asJson) {
  if (asJson) {
    std::cout << checkpoint::inspectCheckpoints(path) << "\n";
    return;
  }
  std::string faults;
  for (const fs::path &each : checkpoint::checkpointsAt(path))
    try {
      std::cout << describeCheckpoint(each) << std::flush;
    } catch (const Error &error) {
      faults += concat("\n  ", error.what());
    }
  if (!faults.empty())
    fail("some checkpoints cannot be read:", faults);
}

void verifyCheckpointsCommand(const std::string &path) {
  checkpoint::verifyCheckpoints(path, [](const fs::path &sound) {
    std::cout << sound.string() << ": the checkpoint is sound\n" << std::flush;
  });
}

void layoutCommand(const std::string &path, uint64_t step, bool asJson) {
  format::Plan plan = format::loadPlan(path);
  std::vector<format::RankCheckpoint> layouts;
  format::JobCheckpoint job = deriveFromPlans(plan, plan.ranks, layouts);
  if (!job.layout)
    fail("the plan cannot be checkpointed:", describeReasons(job.reasons));
  if (asJson) {
    std::cout << jsonObject([&](JsonWriter &json) {
      json.field("step", step);
      json.key("checkpoint").raw(printCheckpoint(job));
      json.key("ranks").array([&] {
        for (size_t k = 0; k < layouts.size(); ++k)
          json.object(
              [&] { writeRanges(json, plan.ranks[k], layouts[k], step); });
      });
    }) << "\n";
    return;
  }
  std::string ranks;
  // Ranks that are not shown are described too, which checks the step for them.
  for (int64_t k = 0; k < std::ssize(layouts); ++k) {
    std::string text = describeRank(plan.ranks[k], layouts[k], step);
    ranks += k < maxRanksShown ? text : "";
  }
  std::cout << concat(path, " after step ", step, ": schema ",
                      job.layout->schemaFingerprint, ", layout ",
                      job.layout->layoutFingerprint, "\n", ranks,
                      describeOtherRanks(std::ssize(layouts)));
}

} // namespace

void addCheckpointCommand(CLI::App &app) {
  struct Arguments {
    std::string path, output;
    uint64_t step = 1;
    bool json = false;
  };
  auto given = std::make_shared<Arguments>();
  CLI::App &parent = *app.add_subcommand("checkpoint", "Look into checkpoints");
  parent.require_subcommand(1);
  auto add = [&](const std::string &name, const std::string &help) {
    CLI::App *command = parent.add_subcommand(name, help);
    command
        ->add_option("path", given->path, "A checkpoint, or a folder of them")
        ->required();
    return command;
  };

  add("inspect", "Show steps, schemas and sizes")
      ->callback([=] { inspectCommand(given->path, given->json); })
      ->add_flag("--json", given->json, "Print one JSON object");
  add("verify", "Check every hash")->callback([=] {
    verifyCheckpointsCommand(given->path);
  });
  add("export", "Write whole states as .npy files, for run --inputs")
      ->callback([=] {
        int64_t step = checkpoint::exportStates(given->path, given->output);
        std::cout << "exported the states after step " << step << " to "
                  << given->output << "\n";
      })
      ->add_option("-o,--output", given->output, "A new or empty folder")
      ->required();

  CLI::App &layout =
      *parent.add_subcommand("layout", "Show what a plan's checkpoints hold");
  layout.add_option("plan", given->path, "A plan's folder")->required();
  layout.add_option("--step", given->step, "After how many steps (default: 1)")
      ->check(CLI::NonNegativeNumber.description(""));
  layout.add_flag("--json", given->json, "Print one JSON object");
  layout.callback(
      [=] { layoutCommand(given->path, given->step, given->json); });
}

} // namespace dagplan
