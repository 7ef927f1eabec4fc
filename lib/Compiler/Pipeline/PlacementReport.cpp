// Adds up the memory and rows of each GPU of a rank, and prints them as text
// and as JSON.

#include "dagplan/Compiler/Pipeline/PlacementReport.h"

#include "dagplan/Support/Array.h"

#include "llvm/Support/FormatVariadic.h"

namespace dagplan {
namespace {

constexpr size_t maxLines = 5, maxDevicesShown = 16;

double accuracyOf(const format::Buffer &buffer) {
  int64_t bytes = format::byteSize(buffer);
  return bytes == 0 ? 1 : double(buffer.placement->localBytes) / double(bytes);
}

double mebibytes(int64_t bytes) { return double(bytes) / 0x1p20; }

/// Returns the `maxLines` items with the greatest keys, in falling order.
template <typename T, typename Key>
std::vector<const T *> greatest(const std::vector<T> &items, Key key) {
  std::vector<const T *> order;
  for (const T &item : items)
    order.push_back(&item);
  auto end = order.begin() + std::min(order.size(), maxLines);
  std::partial_sort(order.begin(), end, order.end(),
                    [&](const T *a, const T *b) {
                      return std::pair(key(*b), a) < std::pair(key(*a), b);
                    });
  return {order.begin(), end};
}

void writePlacedBuffer(JsonWriter &json, const format::Buffer &buffer) {
  json.field("node", buffer.node);
  json.field("space", format::spaceName(buffer.space));
  json.field("shape", buffer.shape);
  json.field("spec", buffer.placement->spec);
  json.field("grid", buffer.placement->grid);
  json.field("accuracy", accuracyOf(buffer));
  json.key("runs").array(buffer.placement->runs, [&](const auto &run) {
    json.tuple(run.first, run.count, run.device);
  });
}

void writePlacedGroup(JsonWriter &json, const PlacementReport::Group &group) {
  json.field("node", group.node);
  json.key("rows").array(group.shares, [&](const format::TileShare &share) {
    json.tuple(share.firstRow, share.endRow, share.device);
  });
  json.field("traffic_bytes", group.trafficBytes);
  json.field("remote_bytes", group.remoteBytes);
}

std::string describe(const format::Buffer &buffer) {
  const format::Placement &placement = *buffer.placement;
  std::string start =
      llvm::formatv("{0} '{1}' {2}: ", format::spaceName(buffer.space),
                    buffer.node, describeShape(buffer.shape));
  if (placement.spec.empty())
    return llvm::formatv("{0}on device {1}", start,
                         placement.runs.front().device);
  return llvm::formatv("{0}{1} over {2}, {3} runs, accuracy {4:P1}", start,
                       placement.spec, describeShape(placement.grid),
                       placement.runs.size(), accuracyOf(buffer));
}

std::string describe(const PlacementReport::Group &group) {
  constexpr size_t maxSharesShown = 4;
  std::string text = llvm::formatv("group of '{0}': rows", group.node);
  for (const format::TileShare &share :
       llvm::ArrayRef(group.shares).take_front(maxSharesShown))
    text += llvm::formatv(" {0}-{1} on {2},", share.firstRow, share.endRow - 1,
                          share.device);
  if (group.shares.size() > maxSharesShown)
    text += llvm::formatv(" {0} more shares,",
                          group.shares.size() - maxSharesShown);
  return llvm::formatv("{0} {1:f2} MiB remote", text,
                       mebibytes(group.remoteBytes));
}

} // namespace

PlacementReport::PlacementReport(const format::GpuTarget &target,
                                 const format::RankPlan &rank)
    : target(target), buffers(rank.buffers),
      memoryBytes(format::deviceCount(target)), rows(memoryBytes.size()) {
  auto addPages = [&](llvm::ArrayRef<format::PageRun> runs) {
    for (const format::PageRun &run : runs)
      memoryBytes[run.device] += run.count * target.pageBytes;
  };
  addPages(rank.arenaPages);
  addPages(rank.constantPages);
  for (const format::Buffer &buffer : buffers) {
    if (buffer.space == format::Space::Arena ||
        buffer.space == format::Space::Constant)
      continue;
    if (buffer.placement->spec.empty())
      memoryBytes[buffer.placement->runs.front().device] +=
          format::byteSize(buffer);
    else
      addPages(buffer.placement->runs);
  }
  for (const format::Action &action : rank.actions) {
    const auto *group = std::get_if<format::Group>(&action);
    if (!group)
      continue;
    const std::vector<format::BufferId> &writes =
        group->launches.front().writes;
    groups.push_back({writes.empty() ? "" : buffers[writes.front()].node,
                      group->shares, group->trafficBytes, group->remoteBytes});
    remoteBytes += group->remoteBytes;
    for (const format::TileShare &share : group->shares)
      rows[share.device] += share.endRow - share.firstRow;
  }
}

void writeJson(JsonWriter &json, const PlacementReport &report) {
  json.object([&] {
    json.field("grid", report.target.grid);
    json.field("page_bytes", report.target.pageBytes);
    json.field("remote_bytes", report.remoteBytes);
    json.field("bytes_per_device", report.memoryBytes);
    json.field("rows_per_device", report.rows);
    json.key("buffers").array(report.buffers, [&](const auto &buffer) {
      json.object([&] { writePlacedBuffer(json, buffer); });
    });
    json.key("groups").array(report.groups, [&](const auto &group) {
      json.object([&] { writePlacedGroup(json, group); });
    });
  });
}

void PlacementReport::print(llvm::raw_ostream &stream) const {
  stream << llvm::formatv(
      "    on the devices {0}, about {1:f2} MiB of a step is remote\n",
      describeShape(target.grid), mebibytes(remoteBytes));
  for (size_t k = 0; k < std::min(rows.size(), maxDevicesShown); ++k)
    stream << llvm::formatv(
        "      device {0}: holds {1:f2} MiB, computes {2} rows\n", k,
        mebibytes(memoryBytes[k]), rows[k]);
  stream << "    largest buffers:\n";
  for (const format::Buffer *buffer : greatest(buffers, format::byteSize))
    stream << "      " << describe(*buffer) << "\n";
  if (!groups.empty())
    stream << "    groups with the most remote bytes:\n";
  for (const Group *group : greatest(groups, [](const Group &group) {
         return std::pair(group.remoteBytes, group.trafficBytes);
       }))
    stream << "      " << describe(*group) << "\n";
}

} // namespace dagplan
