// Writes the data of each rank's constants to one file, each at its offset.

#include "dagplan/Compiler/Emit/Emit.h"

#include "dagplan/Support/Fail.h"

#include <fstream>

namespace dagplan::emit {

void writeConstants(plan::Translation &translation,
                    const std::filesystem::path &folder) {
  for (auto [rank, op] : llvm::zip_equal(
           translation.plan.ranks, translation.module.getOps<plan::RankOp>())) {
    auto constants = llvm::to_vector(op.getOps<plan::ConstantOp>());
    if (constants.empty())
      continue;
    assert(op.getConstantBytes() && "dagplan-pack-constants has run");
    std::ranges::sort(constants, {}, [](plan::ConstantOp constant) {
      return std::pair(constant.getOffset(), plan::bytesOf(constant));
    });
    rank.constantsFile = concat("rank", rank.rank, ".bin");
    std::ofstream file(folder / rank.constantsFile, std::ios::binary);
    uint64_t end = 0;
    for (plan::ConstantOp constant : constants) {
      // Constants with the same data share an offset, and are written once.
      uint64_t offset = *constant.getOffset();
      if (offset < end)
        continue;
      std::string_view bytes = constant.getData().getBytes();
      file << std::string(offset - end, '\0') << bytes;
      end = offset + bytes.size();
    }
    file.close();
    if (!file)
      fail("cannot write ", (folder / rank.constantsFile).string(), ": ",
           std::generic_category().message(errno));
  }
}

} // namespace dagplan::emit
