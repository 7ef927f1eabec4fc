// Gathers the ranks' checkpoint layouts in the root, which derives the job's
// layout and sends it back.

#include "SharedLayout.h"

#include "GlobalRows.h"
#include "dagplan/Format/CheckpointLayout.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Hash.h"

#include <array>
#include <sstream>

namespace dagplan::checkpoint {
namespace {

/// Each text is a rank's plan hash, a space and its layout. The result's first
/// line has the hashes of the graph and the plan. One line per rank follows,
/// with the first letter of each input's role. The job's layout comes last.
std::string deriveAll(std::span<const std::string> texts,
                      std::string_view owner) {
  std::vector<format::RankCheckpoint> ranks;
  std::string graphs, plans;
  for (std::string_view text : texts) {
    size_t space = text.find(' ');
    ranks.push_back(format::parseRankCheckpoint(text.substr(space)));
    graphs += ranks.back().graphHash;
    plans += text.substr(0, space);
  }
  format::JobCheckpoint job = format::deriveCheckpoint(ranks);
  if (!job.layout)
    fail("the ", owner,
         " cannot be checkpointed:", format::describeReasons(job.reasons));
  std::string answer =
      concat(toHex(hashBytes(graphs)), " ", toHex(hashBytes(plans)), "\n");
  for (const format::RankCheckpoint &rank : ranks) {
    for (const format::InputRole &input : rank.inputs)
      answer += input.role.front();
    answer += '\n';
  }
  return answer + format::printCheckpoint(job);
}

void findDistributions(const ObservedProcesses &processes,
                       SharedLayout &shared) {
  std::array<uint64_t, 2> counts{};
  auto count = [&](const auto &array) {
    counts[0] += hasRows(array);
    counts[1] += array.distribution.has_value();
  };
  for (const LocalRank &local : shared.ranks) {
    std::ranges::for_each(local.layout.states, count);
    std::ranges::for_each(local.layout.inputs, count);
  }
  processes.sum(counts);
  shared.hasRows = counts[0] > 0;
  shared.isDistributed = counts[1] > 0;
}

} // namespace

SharedLayout agreeOnLayout(const ObservedProcesses &processes, JobArrays &job) {
  SharedLayout shared;
  std::vector<std::string> texts;
  processes.runOnAll([&] {
    shared.ranks = job.localRanks();
    for (const LocalRank &local : shared.ranks)
      texts.push_back(concat(local.layout.planHash, " ",
                             format::printCheckpoint(local.layout)));
  });
  texts = processes.gather(std::move(texts));
  std::istringstream answer(
      processes.runOnRoot([&] { return deriveAll(texts, job.owner()); }));

  (answer >> shared.graphHash >> shared.planHash).ignore();
  std::string line;
  auto local = shared.ranks.begin();
  for (int64_t rank = 0; rank < job.worldSize(); ++rank) {
    std::getline(answer, line);
    if (local == shared.ranks.end() || local->number != rank)
      continue;
    for (size_t k = 0; format::InputRole &input : local->layout.inputs)
      if (char letter = line.at(k++); input.declared.empty())
        input.role = letter == 'f' ? "fixed" : "output_only";
    ++local;
  }
  std::getline(answer, line, '\0');
  shared.layout =
      format::parseJobCheckpoint(line).layout.value_or(format::JobLayout());
  findDistributions(processes, shared);
  return shared;
}

} // namespace dagplan::checkpoint
