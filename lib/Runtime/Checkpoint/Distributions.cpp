// Checks the ranks' declarations against each other, and their rows for
// repeats.

#include "Distributions.h"

#include "GlobalRows.h"
#include "RowDirectory.h"

namespace dagplan::checkpoint {
namespace {

std::vector<RowPlace> placesOf(const ArrayName &array,
                               std::span<const LocalRank> ranks) {
  std::vector<RowPlace> places;
  for (const LocalRank &local : ranks) {
    auto append = [&](const auto &each) {
      if (each.name == array.name)
        appendPlaces(places, local.number, local.rows.at(rowsName(each)));
    };
    if (!array.isInput)
      std::ranges::for_each(local.layout.states, append);
    for (const format::InputRole &input : local.layout.inputs)
      if (array.isInput && input.role != "output_only")
        append(input);
  }
  return places;
}

} // namespace

Catalog checkDistributions(const ObservedProcesses &processes,
                           std::span<const LocalRank> ranks,
                           std::span<const GuardedInputs> inputs) {
  std::vector<Index> indexes;
  for (size_t k = 0; k < ranks.size(); ++k) {
    indexes.push_back(
        {ranks[k].number, {}, inputs[k].records(), inputs[k].firstValues});
    for (const format::StateLayout &state : ranks[k].layout.states)
      indexes.back().states.push_back({state});
  }
  Catalog catalog = gatherCatalog(processes, indexes);
  std::string groups = processes.runOnRoot([&] {
    checkRanksAgree(catalog);
    return toJson(groupByRows(catalog));
  });
  for (const JsonField &group : JsonField::parse(groups, "").elements()) {
    auto array = group.elements().front().as<ArrayName>();
    refuseRepeatedRows(processes, placesOf(array, ranks), array.describe());
  }
  return catalog;
}

} // namespace dagplan::checkpoint
