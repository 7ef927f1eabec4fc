#include "dagplan/Format/Transfer.h"

#include "dagplan/Support/Fail.h"
#include "dagplan/Support/JsonText.h"

namespace dagplan::format {

std::string_view fillName(Fill fill) {
  return fill == Fill::Copy ? "copy" : "staged";
}

std::string_view directionName(Direction direction) {
  return direction == Direction::Send ? "send" : "receive";
}

std::string describeTag(const Tag &tag) {
  if (const auto *text = std::get_if<std::string>(&tag))
    return quoteJson(*text);
  return std::to_string(std::get<int64_t>(tag));
}

std::string describeTransfer(const Transfer &transfer) {
  return concat("transfer ", transfer.id, " (rank ", transfer.src, " to rank ",
                transfer.dst, ", tag ", describeTag(transfer.tag), ")");
}

} // namespace dagplan::format
