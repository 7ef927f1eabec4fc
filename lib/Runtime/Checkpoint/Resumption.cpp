// Finds the newest checkpoint that is sound on all ranks, and copies it into
// the states.

#include "Resumption.h"

#include "GlobalRows.h"
#include "Metadata.h"
#include "Schema.h"
#include "StateBytes.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"

#include <algorithm>

namespace fs = std::filesystem;

namespace dagplan::checkpoint {
namespace {

void compareWholeFirstValues(const Catalog &saved, const Catalog &current,
                             std::string_view owner) {
  for (const auto &[array, parts] : current) {
    auto before = saved.find(array);
    if (array.isInput || before == saved.end() ||
        before->second.front().type != parts.front().type)
      continue;
    std::string first = wholeHash(before->second), given = wholeHash(parts);
    if (!first.empty() && !given.empty() && first != given)
      refuseFirstValue(array.describe(), owner);
  }
}

/// Returns a part for the first current rank of each state whose first value is
/// known, with the hash of that whole value.
std::vector<ArrayPart> passOnFirstValues(const Catalog &saved,
                                         const Catalog &current) {
  std::vector<ArrayPart> firsts;
  for (const auto &[array, parts] : current)
    if (std::string hash = array.isInput ? "" : wholeHash(saved.at(array));
        !hash.empty())
      firsts.push_back(
          {.array = array, .rank = parts.front().rank, .hash = hash});
  return firsts;
}

std::string describeInputs(std::span<const std::string> names) {
  constexpr size_t mostShown = 8;
  std::string text;
  for (const std::string &name : names.first(std::min(names.size(), mostShown)))
    text += concat(text.empty() ? "'" : ", '", name, "'");
  return names.size() > mostShown
             ? concat(text, " and ", names.size() - mostShown, " more")
             : text;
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
  indexes.clear();
  repartition.reset();
  bool isOtherPartition = std::ssize(chosen.indexes) != job.worldSize();
  if (!isOtherPartition) {
    if (auto failure = processes.tryOnAll([&] {
          for (const LocalRank &local : ranks) {
            indexes.push_back(readIndex(path, chosen, local.number));
            isOtherPartition |=
                shared.hasRows && hasOtherRows(indexes.back(), local);
          }
        }))
      return failure;
    isOtherPartition = processes.any(isOtherPartition);
  }
  if (isOtherPartition) {
    indexes.clear();
    return repartition.emplace(processes, job, ranks, path, chosen).prepare();
  }
  return processes.tryOnAll([&] {
    for (const Index &index : indexes) {
      processes.enterPhase("resume");
      if (auto failures = verifyFiles(path, index); !failures.empty())
        throw Damage(failures.front());
    }
  });
}

void Resumption::refuseAllCandidates() const {
  if (damaged.empty())
    fail("illegal_step: the run ends at step ", options.steps,
         ", and its oldest checkpoint is of step ", chosen.step,
         "; ask for more steps");
  std::string failures;
  for (const auto &entry : damaged)
    failures += "\n  " + entry.second;
  fail("corrupt: no checkpoint ",
       options.steps == openEnded ? ""
                                  : concat("before step ", options.steps, " "),
       "verifies:", failures);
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
  if (source.empty())
    refuseAllCandidates();
  processes.runOnAll([&] {
    for (size_t k = 0; k < indexes.size(); ++k)
      compareSchema(indexes[k], ranks[k].layout, job.owner());
  });
}

void Resumption::checkOnOtherPartition(std::span<GuardedInputs> inputs,
                                       const Catalog &current, bool whole) {
  std::string text = processes.runOnRoot([&] {
    const Catalog &saved = repartition.value().catalog();
    uncompared =
        compareInputValues(saved, current, chosen.step, whole, job.owner());
    compareWholeFirstValues(saved, current, job.owner());
    return toJson(passOnFirstValues(saved, current));
  });
  std::map<std::string, ArrayPart> firsts;
  for (const ArrayPart &part :
       JsonField::parse(text, "").as<std::vector<ArrayPart>>())
    firsts[part.array.name] = part;
  // Only the total of the row sums matters, so one rank takes all of it.
  for (size_t k = 0; k < ranks.size(); ++k) {
    FirstValues &values = inputs[k].firstValues = {};
    for (const format::StateLayout &state : ranks[k].layout.states) {
      auto first = firsts.find(state.name);
      if (first == firsts.end())
        continue;
      const ArrayPart &part = first->second;
      if (hasRows(state))
        values.rowSums[state.name] =
            part.rank == ranks[k].number ? part.hash : toHex(0);
      else
        values.hashes[state.name] = part.hash;
    }
  }
}

void Resumption::checkInputs(std::span<GuardedInputs> inputs,
                             const Catalog &current) {
  bool whole = shared.layout.whole || chosen.whole;
  if (repartition)
    return checkOnOtherPartition(inputs, current, whole);
  processes.runOnAll([&] {
    for (size_t k = 0; k < ranks.size(); ++k) {
      compareInputs(indexes[k], inputs[k].records(), chosen.step, whole);
      compareFirstValues(indexes[k], inputs[k].firstValues, job.owner());
      inputs[k].firstValues = indexes[k].firstValues;
    }
  });
  // A run that began on another partition has only row sums to compare.
  if (shared.hasRows) {
    Catalog saved = gatherCatalog(processes, indexes);
    processes.runOnAll(
        [&] { compareWholeFirstValues(saved, current, job.owner()); });
  }
}

void Resumption::restoreRank(size_t local) {
  std::map<std::string_view, const SavedState *> saved;
  if (!repartition)
    for (const SavedState &each : indexes[local].states)
      saved[each.state.name] = &each;
  for (const format::StateLayout &state : ranks[local].layout.states) {
    processes.enterPhase("resume");
    if (repartition)
      repartition->restore(local, state);
    else
      restoreFromFile(*ranks[local].arrays, state,
                      stateFile(source, ranks[local].number, state),
                      *saved.at(state.name), chosen.step);
  }
}

void Resumption::restore() {
  assert(!source.empty() && "a checkpoint must be chosen first");
  job.setStepsDone(chosen.step);
  std::optional<std::string> failure = processes.tryOnAll([&] {
    for (size_t k = 0; k < ranks.size(); ++k)
      restoreRank(k);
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
  if (repartition) {
    options.log(concat("note: it was saved on another partition (ranks: ",
                       chosen.indexes.size(),
                       "): the restored bits are the same, but later steps may "
                       "round differently"));
    if (!uncompared.empty())
      options.log("note: these inputs have no global rows and are not the same "
                  "on all ranks, so they were not compared: " +
                  describeInputs(uncompared));
    return;
  }
  if (chosen.planHash != current.planHash || chosen.release != current.release)
    options.log("note: another plan or release wrote it: the restored bits "
                "are the same, but later steps may round differently");
  if (chosen.graphHash != current.graphHash)
    options.log("warning: the graph has changed since it was written");
}

} // namespace dagplan::checkpoint
