// Matches the states and rows of a job with those of a checkpoint of another
// partition, and moves them to their new ranks.

#include "Repartition.h"

#include "GlobalRows.h"
#include "Metadata.h"
#include "RowDirectory.h"
#include "StateBytes.h"

namespace dagplan::checkpoint {
namespace {

/// The root tells the other processes how to find each state.
struct Routes {
  struct Copy {
    std::string name;
    int64_t rank = 0;
  };
  std::vector<std::vector<ArrayName>> groups;
  std::vector<Copy> copies;
};

void mapFields(auto &field, Is<Routes::Copy> auto &copy) {
  field("name", copy.name);
  field("rank", copy.rank);
}

void mapFields(auto &field, Is<Routes> auto &routes) {
  field("groups", routes.groups);
  field("copies", routes.copies);
}

/// Maps each array to the hash of its rows' file, or to "" if it has none.
using RowHashes = std::map<ArrayName, std::string>;

RowHashes rowHashesOf(const Index &index) {
  RowHashes hashes;
  auto add = [&](bool isInput, const auto &array) {
    auto rows = index.rows.find(rowsName(array));
    hashes[{isInput, array.name}] =
        rows == index.rows.end() ? "" : rows->second.file.xxh3;
  };
  for (const SavedState &saved : index.states)
    add(false, saved.state);
  for (const GuardedInput &input : index.inputs)
    add(true, input);
  return hashes;
}

RowHashes rowHashesOf(const LocalRank &local) {
  std::map<std::string, std::string> ofRows;
  for (const auto &[name, numbers] : local.rows)
    ofRows[name] = recordOf(encodeRows(numbers)).xxh3;
  RowHashes hashes;
  for (const format::StateLayout &state : local.layout.states)
    hashes[{false, state.name}] = ofRows[rowsName(state)];
  for (const format::InputRole &input : local.layout.inputs)
    if (input.role != "output_only")
      hashes[{true, input.name}] = ofRows[rowsName(input)];
  return hashes;
}

/// An array that has rows on one side only is taken to have stayed in place, so
/// that a job can declare its rows half way through a run.
bool hasMoved(const RowHashes &from, const RowHashes &to) {
  return std::ranges::any_of(from, [&](const auto &entry) {
    auto other = to.find(entry.first);
    return !entry.second.empty() &&
           (other == to.end() ||
            (!other->second.empty() && other->second != entry.second));
  });
}

} // namespace

bool hasOtherRows(const Index &saved, const LocalRank &local) {
  RowHashes before = rowHashesOf(saved), now = rowHashesOf(local);
  return hasMoved(before, now) || hasMoved(now, before);
}

Repartition::Repartition(const ObservedProcesses &processes,
                         const JobArrays &job, std::span<const LocalRank> ranks,
                         const std::filesystem::path &checkpoint,
                         const Manifest &manifest)
    : processes(processes), job(job), ranks(ranks), checkpoint(checkpoint),
      step(manifest.step), savedRanks(std::ssize(manifest.indexes)),
      reader(checkpoint, manifest) {}

std::vector<std::vector<ArrayName>> Repartition::matchStates() {
  std::vector<Index> own;
  for (const LocalRank &local : ranks) {
    own.push_back({local.number});
    for (const format::StateLayout &state : local.layout.states)
      own.back().states.push_back({state});
  }
  saved = gatherCatalog(processes, described);
  Catalog current = gatherCatalog(processes, own);
  std::string text = processes.runOnRoot([&] {
    std::string change =
        savedRanks == job.worldSize()
            ? concat(checkpoint.string(), " has other rows on some rank")
            : concat(checkpoint.string(), " has a rank count of ", savedRanks,
                     ", and the ", job.owner(), " of ", job.worldSize());
    compareStateTypes(saved, current, change, job.owner());
    Routes routes{groupByRows(current, saved)};
    for (const auto &[array, parts] : current)
      if (parts.front().rows.empty())
        routes.copies.push_back({array.name, saved.at(array).front().rank});
    return toJson(routes);
  });
  auto routes = JsonField::parse(text, "").as<Routes>();
  for (const auto &[name, rank] : routes.copies)
    copies[name] = rank;
  return std::move(routes.groups);
}

std::optional<std::string>
Repartition::matchRows(std::span<const ArrayName> group) {
  const ArrayName &array = group.front();
  std::vector<RowPlace> had, wanted;
  if (auto damage = processes.tryOnAll([&] {
        for (const Index &index : described)
          for (const auto &[state, file] : index.states)
            if (state.name == array.name)
              appendPlaces(had, index.rank,
                           loadRows(checkpoint, index, rowsName(state)));
      }))
    return damage;
  std::map<int64_t, size_t> localOf;
  for (size_t k = 0; k < ranks.size(); ++k) {
    localOf[ranks[k].number] = k;
    for (const format::StateLayout &state : ranks[k].layout.states)
      if (state.name == array.name)
        appendPlaces(wanted, ranks[k].number,
                     ranks[k].rows.at(rowsName(state)));
  }
  std::vector<RowPlace> found =
      locateRows(processes, had, wanted, array.describe());

  for (const ArrayName &member : group)
    groupOf[member.name] = sources.size();
  auto &ofRanks = sources.emplace_back(ranks.size());
  for (size_t k = 0; k < wanted.size(); ++k)
    ofRanks[localOf[wanted[k].rank]].push_back(
        {found[k].rank, found[k].position, wanted[k].position});
  for (std::vector<RowSource> &own : ofRanks)
    std::ranges::sort(own);
  return std::nullopt;
}

void Repartition::verify(size_t local, const format::StateLayout &state) {
  if (hasRows(state))
    return reader.readRows(state.name, sources[groupOf.at(state.name)][local],
                           nullptr);
  int64_t rank = copies.at(state.name);
  verifyFile(stateFile(checkpoint, rank, state),
             reader.state(rank, state.name).file);
}

std::optional<std::string> Repartition::prepare() {
  if (auto damage = processes.tryOnAll([&] {
        for (int64_t rank = processes.position(); rank < savedRanks;
             rank += processes.size())
          described.push_back(reader.index(rank));
      }))
    return damage;
  for (const std::vector<ArrayName> &group : matchStates())
    if (auto damage = matchRows(group))
      return damage;
  return processes.tryOnAll([&] {
    for (size_t k = 0; k < ranks.size(); ++k)
      for (const format::StateLayout &state : ranks[k].layout.states) {
        processes.enterPhase("resume");
        verify(k, state);
      }
  });
}

void Repartition::restore(size_t local, const format::StateLayout &state) {
  RankArrays &arrays = *ranks[local].arrays;
  if (!hasRows(state)) {
    int64_t rank = copies.at(state.name);
    return restoreFromFile(arrays, state, stateFile(checkpoint, rank, state),
                           reader.state(rank, state.name), step);
  }
  std::vector<char> bytes(format::savedPart(state, step).bytes());
  reader.readRows(state.name, sources[groupOf.at(state.name)][local],
                  bytes.data());
  restoreFromMemory(arrays, state, bytes, step);
}

} // namespace dagplan::checkpoint
