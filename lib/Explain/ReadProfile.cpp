// Adds the measured times of a run to a report, once it has checked that they
// belong to the same plan.

#include "dagplan/Explain/Report.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/Json.h"

#include "llvm/ADT/STLExtras.h"

namespace dagplan::report {
namespace {

/// Reads a measured value. The bounds keep all sums and quotients finite.
double measurement(const JsonField &field, double least = 0) {
  double value = field.number();
  if (value < least || value > 1e12)
    field.refuse(concat(field.print(), " cannot have been measured"));
  return value;
}

void requireSame(const JsonField &field, const std::string &found,
                 const std::string &expected) {
  if (found != expected)
    field.refuse(concat("it is of another plan: expected ", expected,
                        ", found ", found.substr(0, 80)));
}

std::vector<JsonField> elements(const JsonField &list, size_t count) {
  std::vector<JsonField> found = list.elements();
  requireSame(list, concat(found.size(), " entries"),
              concat(count, " entries"));
  return found;
}

void addAction(const format::Action &action, ActionFacts &facts,
               const JsonField &entry) {
  requireSame(entry["do"], entry["do"].print(),
              concat("\"", format::actionName(action), "\""));
  facts.cost = measurement(entry["seconds"]);
  const auto *group = std::get_if<format::Group>(&action);
  if (!group)
    return;
  for (auto [name, value] : {std::pair("flops", group->flops),
                             {"traffic_bytes", group->trafficBytes}})
    requireSame(entry[name], entry[name].print(), concat(value));
  if (entry.has("roofline"))
    facts.roofline = measurement(entry["roofline"]);
  for (auto [times, launch] : llvm::zip(
           elements(entry["launches"], facts.launches.size()), facts.launches))
    launch.seconds = measurement(times["seconds"]);
}

void addActions(Rank &rank, const JsonField &list) {
  rank.totals.cost = 0;
  for (auto [times, action, facts] :
       llvm::zip(elements(list, rank.actions.size()), rank.plan.actions,
                 rank.actions)) {
    addAction(action, facts, times);
    rank.totals.cost += facts.cost;
  }
}

void addRank(Rank &rank, const JsonField &entry) {
  if (!entry.has("actions"))
    entry.refuse("it has no times: write it with `run --profile --json`");
  requireSame(entry["rank"], entry["rank"].print(), concat(rank.plan.rank));
  if (entry.has("peak_gflops")) {
    rank.peakFlops = 1e9 * measurement(entry["peak_gflops"], 1e-9);
    rank.peakBytes = 1e9 * measurement(entry["peak_gbytes_per_second"], 1e-9);
  }
  addActions(rank, entry["actions"]);
}

void addRanks(Report &report, const JsonField &profile) {
  std::vector<JsonField> entries = profile["ranks"].elements();
  // A rank that was planned apart has run with its peers.
  if (auto own = size_t(report.ranks.front().plan.rank);
      std::ssize(entries) == report.plan.apartWorldSize && own < entries.size())
    entries = {entries[own]};
  else
    entries = elements(profile["ranks"], report.ranks.size());
  for (auto [entry, rank] : llvm::zip(entries, report.ranks))
    addRank(rank, entry);
}

} // namespace

void addProfile(Report &report, std::string_view json,
                const std::string &name) {
  JsonField profile = JsonField::parse(json, name, "invalid_profile");
  if (!profile.isObject() && report.ranks.size() == 1)
    addActions(report.ranks.front(), profile);
  else
    addRanks(report, profile);
  report.isMeasured = true;
}

void addProfile(Report &report, const std::filesystem::path &file) {
  addProfile(report, readFile(file), file);
  report.files.push_back(file);
}

} // namespace dagplan::report
