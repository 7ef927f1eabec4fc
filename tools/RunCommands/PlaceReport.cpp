// Prints the result of `dagplan place`, as text or as JSON.

#include "PlaceReport.h"

#include "dagplan/Runtime/Placement/Place.h"
#include "dagplan/Support/Array.h"
#include "dagplan/Support/Json.h"
#include "dagplan/Support/Wording.h"

#include <charconv>

namespace dagplan {
namespace {

using namespace placement;

std::string fixed(double value) {
  std::array<char, 64> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), value,
                                     std::chars_format::fixed, 2)
                           .ptr};
}

void writeRemedy(JsonWriter &json, const Remedy &remedy) {
  json.field("change", remedy.change);
  json.field("shape", remedy.setup.shape);
  json.field("grid", remedy.setup.grid);
  json.field("spec", printSpec(remedy.setup.spec));
  json.field("page_bytes", remedy.setup.pageBytes);
  json.field("accuracy", remedy.accuracy);
  json.field("imbalance", remedy.imbalance);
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
  return concat(
      setup.shape == old.shape ? "" : " --shape " + joined(setup.shape, ","),
      setup.grid == old.grid ? "" : " --grid " + joined(setup.grid, ","),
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

void writePlaceFields(JsonWriter &json, const PlaceReport &report,
                      int64_t runsShown) {
  const Evaluation &evaluation = report.evaluation;
  auto writeLeaf = [&](const Leaf &leaf) {
    leaf.axis == Leaf::noAxis ? json.tuple(leaf.extent, leaf.stride)
                              : json.tuple(leaf.extent, leaf.stride, leaf.axis);
  };
  json.field("padded_shape", report.partition.paddedShape());
  json.key("place_mode").array(report.partition.placeMode(), writeLeaf);
  json.key("local_mode").array(report.partition.localMode(), writeLeaf);
  json.key("offsets").array([&] {
    for (int64_t position = 0; position < std::ssize(report.places); ++position)
      json.value(report.partition.offset(position));
  });
  json.field("total_bytes", evaluation.totalBytes);
  json.field("page_bytes", evaluation.pageBytes);
  json.field("pages", evaluation.pages);
  json.field("reserved_bytes", evaluation.reservedBytes());
  json.field("allocations", evaluation.allocations);
  json.field("bytes_per_position", evaluation.bytesPerPosition);
  json.key("bytes_per_place").object([&] {
    for (auto [place, bytes] : report.bytesPerPlace)
      json.field(concat(place), bytes);
  });
  json.field("local_bytes", evaluation.localBytes);
  json.field("accuracy", evaluation.accuracy());
  json.field("imbalance", evaluation.imbalance());
  json.key("owners").array(
      report.owners, [&](const auto &owner) { json.value(owner.second); });
  json.field("causes", report.advice.causes);
  json.key("remedies").array(report.advice.remedies, [&](const Remedy &remedy) {
    json.object([&] { writeRemedy(json, remedy); });
  });
  json.field("allocated", report.wasAllocated);
  json.key("runs").array(firstRuns(evaluation, runsShown), [&](PageRun run) {
    json.tuple(run.first, run.count, run.device);
  });
  if (report.move)
    json.key("move").object([&] {
      json.field("bytes", report.move->bytes);
      json.field("sent", report.move->sent);
      json.field("received", report.move->received);
    });
}

} // namespace

std::string placeJson(const PlaceReport &report, int64_t runsShown) {
  auto write = [&](JsonWriter &json) {
    writePlaceFields(json, report, runsShown);
  };
  return jsonObject(write) + "\n";
}

std::string placeText(const PlaceReport &report, int64_t runsShown) {
  const Evaluation &evaluation = report.evaluation;
  std::string text = concat(
      describeShape(report.setup.shape), " as ", printSpec(report.setup.spec),
      " over the grid ", describeShape(report.setup.grid), ": ",
      size(evaluation.totalBytes), " in ", counted(evaluation.pages, "page"),
      " of ", size(evaluation.pageBytes), "\n",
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
