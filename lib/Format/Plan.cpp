// Small queries on the structs of a plan, and how messages name them.

#include "dagplan/Format/Plan.h"

#include "dagplan/Format/KernelNames.h"
#include "dagplan/Format/PlanFields.h"
#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <numeric>

namespace dagplan::format {

int64_t byteSize(const Buffer &buffer) {
  return storedBytes(buffer.dtype, buffer.shape, buffer.layout);
}

const Transfer &transferOf(const RankPlan &rank, const MessagePart &part) {
  auto record = std::ranges::lower_bound(rank.transfers, part.transfer, {},
                                         &Transfer::id);
  if (record == rank.transfers.end() || record->id != part.transfer)
    fail("invalid_record: there is no transfer ", part.transfer);
  return *record;
}

int64_t peerOf(const RankPlan &rank, const Message &message) {
  const Transfer &first = transferOf(rank, message.parts.front());
  return message.direction == Direction::Send ? first.dst : first.src;
}

std::string describeBuffer(const RankPlan &rank, BufferId id) {
  const Buffer &buffer = rank.buffers[id];
  return concat("buffer ", id, " (", spaceName(buffer.space), " ",
                describeArray(buffer.dtype, buffer.shape),
                buffer.node.empty() ? "" : ", node '" + buffer.node + "'", ")");
}

std::string describeTag(const Tag &tag) { return toJson(tag); }

std::string describeTransfer(const Transfer &transfer) {
  return concat("transfer ", transfer.id, " (rank ", transfer.src, " to rank ",
                transfer.dst, ", tag ", describeTag(transfer.tag), ")");
}

std::string nameOf(const Kernel &kernel) {
  if (!kernel.name.empty())
    return kernel.name;
  return kernel.symbol.starts_with(externSymbolPrefix)
             ? "external " + kernel.symbol.substr(externSymbolPrefix.size())
             : "kernel";
}

int64_t deviceCount(const GpuTarget &target) {
  return std::reduce(target.grid.begin(), target.grid.end(), int64_t{1},
                     std::multiplies());
}

int capabilityOf(const GpuTarget &target) {
  return std::stoi(target.arch.substr(target.arch.find('_') + 1));
}

} // namespace dagplan::format
