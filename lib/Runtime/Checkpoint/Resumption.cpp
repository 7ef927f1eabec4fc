// Finds the newest checkpoint that is sound on all ranks, and copies it into
// the states.

#include "Resumption.h"

#include "Metadata.h"
#include "Schema.h"
#include "StateBytes.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"

#include <algorithm>

namespace fs = std::filesystem;

namespace dagplan::checkpoint {
namespace {

void restoreState(runtime::Rank &rank, const format::StateLayout &state,
                  const fs::path &file, const SavedState &saved, int64_t step) {
  // A paged state is written only where it differs, because writing its zeros
  // would allocate all its pages.
  std::vector<char> present(state.pageBytes > 0 ? pieceBytes : 0);
  auto isInPlace = [&](int64_t offset, std::span<const char> piece) {
    std::span<char> to = std::span(present).first(piece.size());
    rank.readState(state.name, offset, to);
    return std::ranges::equal(to, piece);
  };
  expandState(file, saved, step,
              [&](int64_t offset, std::span<const char> piece) {
                if (present.empty() || !isInPlace(offset, piece))
                  rank.writeState(state.name, offset, piece);
              });
  rank.markStateGiven(state.name);
}

} // namespace

std::optional<std::string> Resumption::loadManifest(const fs::path &path) {
  fs::path file = path / manifestFile;
  std::string text;
  if (auto failure = processes.tryOnAll([&] {
        if (processes.isRoot())
          text = readFile(file);
      }))
    return failure;
  try {
    chosen = parseManifest(processes.broadcast(text), file);
  } catch (const Damage &damage) {
    return damage.what();
  }
  if (options.resume && path.filename() != concat("step-", chosen.step))
    return concat(file.string(), ": it is that of step ", chosen.step);
  return std::nullopt;
}

std::optional<std::string> Resumption::verifyRanks(const fs::path &path) {
  if (std::ssize(chosen.indexes) != worldSize)
    fail("schema_mismatch: ", path.string(), " has a rank count of ",
         chosen.indexes.size(), ", and the plan of ", worldSize);
  indexes.clear();
  return processes.tryOnAll([&] {
    for (const LocalRank &local : ranks) {
      processes.enterPhase("resume");
      indexes.push_back(readIndex(path, chosen, local.number()));
      if (auto failures = verifyStates(path, indexes.back()); !failures.empty())
        throw Damage(failures.front());
    }
  });
}

void Resumption::choose(std::span<const fs::path> candidates) {
  for (auto path = candidates.rbegin();
       source.empty() && path != candidates.rend(); ++path) {
    std::optional<std::string> failure = loadManifest(*path);
    // A checkpoint of the last step cannot be resumed, but is verified too,
    // because the run would keep a damaged one in place of its own.
    if (!failure && chosen.step <= options.steps)
      failure = verifyRanks(*path);
    if (failure)
      damaged.emplace_back(*path, *failure);
    else if (chosen.step < options.steps)
      source = *path;
  }
  if (source.empty()) {
    std::string failures;
    for (const auto &entry : damaged)
      failures += "\n  " + entry.second;
    if (damaged.empty())
      fail("illegal_step: the run ends at step ", options.steps,
           ", and its oldest checkpoint is of step ", chosen.step,
           "; ask for more steps");
    fail("corrupt: no checkpoint before step ", options.steps,
         " verifies:", failures);
  }
  processes.runOnAll([&] {
    for (size_t k = 0; k < ranks.size(); ++k)
      compareSchema(indexes[k], ranks[k].layout);
  });
}

void Resumption::checkInputs(std::span<GuardedInputs> inputs,
                             bool whole) const {
  processes.runOnAll([&] {
    for (size_t k = 0; k < ranks.size(); ++k) {
      compareInputs(indexes[k], inputs[k].records(), chosen.step,
                    whole || chosen.whole);
      compareFirstValues(ranks[k], indexes[k].firstValues);
      inputs[k].firstValues = indexes[k].firstValues;
    }
  });
}

void Resumption::restore(runtime::Job &job) const {
  assert(indexes.size() == ranks.size() && "a checkpoint must be chosen first");
  job.setStepsDone(chosen.step);
  std::optional<std::string> failure = processes.tryOnAll([&] {
    for (size_t k = 0; k < ranks.size(); ++k) {
      std::map<std::string_view, const SavedState *> saved;
      for (const SavedState &each : indexes[k].states)
        saved[each.state.name] = &each;
      for (const format::StateLayout &state : ranks[k].layout.states) {
        processes.enterPhase("resume");
        restoreState(*ranks[k].rank, state,
                     stateFile(source, ranks[k].number(), state),
                     *saved.at(state.name), chosen.step);
      }
    }
  });
  if (!failure)
    return;
  // The files have changed since they were verified. The job is abandoned, so
  // that no step sees half-restored states.
  job.abandon(*failure);
  fail("corrupt: ", *failure);
}

void Resumption::logResumption(const Manifest &current,
                               const CheckpointFolder *folder) const {
  processes.runOnAll([&] {
    for (const auto &[path, failure] : damaged)
      options.log(
          concat("warning: passing over ", path.filename().string(),
                 folder ? ", now " + folder->setAside(path, "damaged") : "",
                 ": ", failure));
  });
  options.log(
      concat("resuming after step ", chosen.step, " from ", source.string()));
  if (chosen.planHash != current.planHash || chosen.release != current.release)
    options.log("note: another plan or release wrote it: the restored bits "
                "are the same, but later steps may round differently");
  if (chosen.graphHash != current.graphHash)
    options.log("warning: the graph has changed since it was written");
}

} // namespace dagplan::checkpoint
