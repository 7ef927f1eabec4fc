#include "dagplan/Format/Transfer.h"

#include "dagplan/Format/PlanFields.h"
#include "dagplan/Support/Fail.h"

namespace dagplan::format {

std::string describeTag(const Tag &tag) { return toJson(tag); }

std::string describeTransfer(const Transfer &transfer) {
  return concat("transfer ", transfer.id, " (rank ", transfer.src, " to rank ",
                transfer.dst, ", tag ", describeTag(transfer.tag), ")");
}

} // namespace dagplan::format
