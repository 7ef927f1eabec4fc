// Prints the result of `dagplan place`, as text or as JSON.

#include "PlaceReport.h"

#include "dagplan/Runtime/Placement/Place.h"
#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/JsonText.h"

#include <charconv>

namespace dagplan {
namespace {

using namespace placement;

template <typename Items, typename Print>
std::string joined(const Items &items, std::string_view separator,
                   Print print) {
  std::string text;
  for (const auto &item : items)
    text.append(text.empty() ? "" : separator).append(print(item));
  return text;
}

template <typename Items, typename Print>
std::string jsonList(const Items &items, Print print) {
  return "[" + joined(items, ", ", print) + "]";
}

using Fields = std::vector<std::pair<std::string, std::string>>;

std::string jsonObject(const Fields &fields) {
  auto print = [](const auto &field) {
    return concat(quoteJson(field.first), ": ", field.second);
  };
  return "{" + joined(fields, ", ", print) + "}";
}

/// With no format: the shortest text that reads back as the same number.
std::string decimal(double value, auto... format) {
  std::array<char, 64> text{};
  return {text.data(),
          std::to_chars(text.begin(), text.end(), value, format...).ptr};
}

std::string fixed(double value) {
  return decimal(value, std::chars_format::fixed, 2);
}

std::string leafJson(const Leaf &leaf) {
  return concat("[", leaf.extent, ", ", leaf.stride,
                leaf.axis == Leaf::noAxis ? "" : concat(", ", leaf.axis), "]");
}

std::string remedyJson(const Remedy &remedy) {
  return jsonObject({{"change", quoteJson(remedy.change)},
                     {"shape", describeShape(remedy.setup.shape)},
                     {"grid", describeShape(remedy.setup.grid)},
                     {"spec", quoteJson(printSpec(remedy.setup.spec))},
                     {"page_bytes", concat(remedy.setup.pageBytes)},
                     {"accuracy", decimal(remedy.accuracy)},
                     {"imbalance", decimal(remedy.imbalance)}});
}

std::span<const PageRun> firstRuns(const Evaluation &evaluation,
                                   int64_t count) {
  return std::span(evaluation.runs)
      .first(std::min(count, std::ssize(evaluation.runs)));
}

std::string size(int64_t bytes) {
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  for (int k = units.size(); k > 0; --k)
    if (int64_t unit = int64_t{1} << (10 * k); bytes >= unit)
      return concat(bytes % unit == 0 ? concat(bytes / unit)
                                      : fixed(double(bytes) / double(unit)),
                    " ", units[k - 1]);
  return concat(bytes, " B");
}

std::string placeName(int64_t place) {
  return place == hostPlace ? "host" : concat("GPU ", place);
}

std::string quality(double accuracy, double imbalance) {
  return concat("accuracy ", fixed(100 * accuracy), "%, imbalance ",
                fixed(imbalance));
}

std::string positionsText(const PlaceReport &report) {
  constexpr int64_t maxShown = 16;
  const std::vector<int64_t> &bytes = report.evaluation.bytesPerPosition;
  std::string text;
  for (int64_t q = 0; q < std::min(std::ssize(bytes), maxShown); ++q)
    text += concat("  position ", q, " (", placeName(report.places[q]),
                   "): ", size(bytes[q]), "\n");
  if (std::ssize(bytes) > maxShown)
    text += concat("  and ", std::ssize(bytes) - maxShown, " more\n");
  return text;
}

std::string runsText(const Evaluation &evaluation, int64_t count) {
  std::string text = concat("runs: ", evaluation.allocations, "\n");
  std::span<const PageRun> shown = firstRuns(evaluation, count);
  for (const PageRun &run : shown)
    text += concat(run.count == 1 ? concat("  page ", run.first)
                                  : concat("  pages ", run.first, " to ",
                                           run.first + run.count - 1),
                   ": position ", run.device, "\n");
  if (int64_t rest = evaluation.allocations - std::ssize(shown); rest > 0)
    text += concat("  and ", rest, " more\n");
  return text;
}

/// Returns the flags that differ between two setups, ready to be pasted into a
/// command.
std::string changedOptions(const Setup &old, const Setup &setup) {
  auto list = [](const std::vector<int64_t> &extents) {
    return joined(extents, ",", [](int64_t extent) { return concat(extent); });
  };
  return concat(
      setup.shape == old.shape ? "" : " --shape " + list(setup.shape),
      setup.grid == old.grid ? "" : " --grid " + list(setup.grid),
      setup.spec == old.spec ? "" : " --spec '" + printSpec(setup.spec) + "'",
      setup.pageBytes == old.pageBytes
          ? ""
          : concat(" --page-bytes ", setup.pageBytes));
}

std::string adviceText(const PlaceReport &report) {
  if (report.advice.causes.empty())
    return "";
  std::string text = "why it is not better:\n";
  for (const std::string &cause : report.advice.causes)
    text += concat("  ", cause, "\n");
  if (!report.advice.remedies.empty())
    text += "what would mend it:\n";
  for (const Remedy &remedy : report.advice.remedies)
    text += concat("  ", remedy.change, ": ",
                   quality(remedy.accuracy, remedy.imbalance), "\n   ",
                   changedOptions(report.setup, remedy.setup), "\n");
  return text;
}

} // namespace

std::string placeJson(const PlaceReport &report, int64_t runsShown) {
  const Evaluation &evaluation = report.evaluation;
  std::vector<int64_t> offsets;
  for (int64_t q = 0; q < std::ssize(report.places); ++q)
    offsets.push_back(report.partition.offset(q));
  Fields perPlace;
  for (auto [place, bytes] : report.bytesPerPlace)
    perPlace.emplace_back(concat(place), concat(bytes));
  auto ownerJson = [](const auto &query) { return concat(query.second); };
  auto runJson = [](const PageRun &run) {
    return concat("[", run.first, ", ", run.count, ", ", run.device, "]");
  };
  Fields fields{
      {"padded_shape", describeShape(report.partition.paddedShape())},
      {"place_mode", jsonList(report.partition.placeMode(), leafJson)},
      {"local_mode", jsonList(report.partition.localMode(), leafJson)},
      {"offsets", describeShape(offsets)},
      {"total_bytes", concat(evaluation.totalBytes)},
      {"page_bytes", concat(evaluation.pageBytes)},
      {"pages", concat(evaluation.pages)},
      {"reserved_bytes", concat(evaluation.reservedBytes())},
      {"allocations", concat(evaluation.allocations)},
      {"bytes_per_position", describeShape(evaluation.bytesPerPosition)},
      {"bytes_per_place", jsonObject(perPlace)},
      {"local_bytes", concat(evaluation.localBytes)},
      {"accuracy", decimal(evaluation.accuracy())},
      {"imbalance", decimal(evaluation.imbalance())},
      {"owners", jsonList(report.owners, ownerJson)},
      {"causes", jsonList(report.advice.causes, quoteJson)},
      {"remedies", jsonList(report.advice.remedies, remedyJson)},
      {"allocated", report.wasAllocated ? "true" : "false"},
      {"runs", jsonList(firstRuns(evaluation, runsShown), runJson)}};
  if (report.move)
    fields.emplace_back(
        "move",
        jsonObject({{"bytes", concat(report.move->bytes)},
                    {"sent", describeShape(report.move->sent)},
                    {"received", describeShape(report.move->received)}}));
  return jsonObject(fields) + "\n";
}

std::string placeText(const PlaceReport &report, int64_t runsShown) {
  const Evaluation &evaluation = report.evaluation;
  std::string text = concat(
      describeShape(report.setup.shape), " as ", printSpec(report.setup.spec),
      " over the grid ", describeShape(report.setup.grid), ": ",
      size(evaluation.totalBytes), " in ", evaluation.pages,
      evaluation.pages == 1 ? " page of " : " pages of ",
      size(evaluation.pageBytes), "\n",
      quality(evaluation.accuracy(), evaluation.imbalance()), "\n",
      positionsText(report), runsText(evaluation, runsShown));
  for (const auto &[index, position] : report.owners)
    text += concat("element ", describeShape(index), " belongs to position ",
                   position, "\n");
  if (report.move)
    text += concat("the other spec moves ", size(report.move->bytes),
                   " to another position\n");
  if (report.wasAllocated)
    text += "allocated, written, read back unchanged and freed\n";
  return text + adviceText(report);
}

} // namespace dagplan
