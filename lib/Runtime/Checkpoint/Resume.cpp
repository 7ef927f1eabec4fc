#include "Resume.h"

#include "Documents.h"
#include "FirstValues.h"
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
  // Writing the zeros of a paged state would give it all its pages.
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
  if (auto fault = processes.tryOnAll([&] {
        if (processes.isRoot())
          text = readFile(file);
      }))
    return fault;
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
      if (auto faults = verifyStates(path, indexes.back()); !faults.empty())
        throw Damage(faults.front());
    }
  });
}

void Resumption::choose(std::span<const fs::path> candidates) {
  for (auto path = candidates.rbegin();
       source.empty() && path != candidates.rend(); ++path) {
    std::optional<std::string> fault = loadManifest(*path);
    // The run will not write a sound checkpoint of its last step again.
    if (!fault && chosen.step <= options.steps)
      fault = verifyRanks(*path);
    if (fault)
      damaged.emplace_back(*path, *fault);
    else if (chosen.step < options.steps)
      source = *path;
  }
  if (source.empty()) {
    std::string faults;
    for (const auto &entry : damaged)
      faults += "\n  " + entry.second;
    if (damaged.empty())
      fail("illegal_step: the run ends at step ", options.steps,
           ", and its oldest checkpoint is of step ", chosen.step,
           "; ask for more steps");
    fail("corrupt: no checkpoint before step ", options.steps,
         " verifies:", faults);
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
  job.setStepsDone(chosen.step);
  std::optional<std::string> fault = processes.tryOnAll([&] {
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
  if (!fault)
    return;
  // The files were sound a moment ago. No step may see half of the states.
  job.abandon(*fault);
  fail("corrupt: ", *fault);
}

void Resumption::announce(const Manifest &current, const Folder *folder) const {
  processes.runOnAll([&] {
    for (const auto &[path, fault] : damaged)
      options.tell(
          concat("warning: passing over ", path.filename().string(),
                 folder ? ", now " + folder->setAside(path, "damaged") : "",
                 ": ", fault));
  });
  options.tell(
      concat("resuming after step ", chosen.step, " from ", source.string()));
  if (chosen.planHash != current.planHash || chosen.release != current.release)
    options.tell("note: another plan or release wrote it: the restored bits "
                 "are the same, but later steps may round differently");
  if (chosen.graphHash != current.graphHash)
    options.tell("warning: the graph has changed since it was written");
}

} // namespace dagplan::checkpoint
