// Appends a report's data, compressed, to the embedded page.

#include "PageFiles.h"
#include "ReportJson.h"
#include "dagplan/Explain/Views.h"
#include "dagplan/Support/Fail.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/Compression.h"

namespace dagplan::report {
namespace {

/// The data is in base64, so nothing that the user wrote can be taken for
/// markup.
std::string dataBlock(const std::string &name, const std::string &json) {
  llvm::SmallVector<uint8_t> packed;
  llvm::compression::zlib::compress(llvm::arrayRefFromStringRef(json), packed);
  return concat("\n<script type=text/plain id=data-", name, ">",
                llvm::encodeBase64(packed), "</script>");
}

} // namespace

std::string printHtml(const Report &report, const ShownRanks &ranks) {
  std::string page =
      concat(pageWithoutData(), dataBlock("job", jobJson(report, ranks)));
  for (const Rank *rank : ranks) {
    page += dataBlock(concat("rank", rank->plan.rank), rankJson(*rank));
    page += dataBlock(concat("nodes", rank->plan.rank), nodesJson(*rank));
  }
  return page + "\n";
}

} // namespace dagplan::report
