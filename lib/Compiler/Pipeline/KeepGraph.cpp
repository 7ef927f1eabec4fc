// Copies each rank, with the functions and kernels that it needs, into a module
// of its own.

#include "KeepGraph.h"

#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Format/PlanFolder.h"
#include "dagplan/Support/Files.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace dagplan {

LogicalResult keepGraph(ModuleOp module, const std::filesystem::path &folder) {
  SymbolTable symbols(module);
  for (auto rank : module.getOps<dag::RankOp>()) {
    SetVector<Operation *> needed;
    needed.insert(rank);
    for (size_t k = 0; k < needed.size(); ++k)
      needed[k]->walk([&](Operation *op) {
        if (auto call = dyn_cast<dag::CallOp>(op))
          needed.insert(symbols.lookup(call.getFunction()));
        else if (auto external = dyn_cast<dag::ExternOp>(op))
          needed.insert(symbols.lookup(external.getKernel()));
      });
    OwningOpRef<ModuleOp> own = ModuleOp::create(module.getLoc());
    for (Operation *op : llvm::reverse(needed))
      own->push_back(op->clone());
    std::string bytes;
    llvm::raw_string_ostream stream(bytes);
    if (failed(writeBytecodeToFile(*own, stream)))
      return failure();
    writeFile(folder / format::graphFile(int64_t(rank.getRank())), bytes);
  }
  return success();
}

} // namespace dagplan
