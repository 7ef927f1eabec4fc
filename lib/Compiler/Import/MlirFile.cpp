// Guards MLIR's parser against deep nesting, and refuses ops that are no part
// of a graph.

#include "MlirFile.h"
#include "LocatedError.h"
#include "TextFile.h"

#include "dagplan/Dialect/Dag/Groups.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/MemoryBufferRef.h"

using namespace mlir;

namespace dagplan::importer {
namespace {

constexpr int64_t maxBracketNesting = 200;

/// MLIR's parser recurses on brackets, with no limit of its own.
void refuseDeepNesting(StringRef text) {
  int64_t depth = 0;
  while (!text.empty()) {
    if (text.consume_front("//")) {
      text = text.drop_until([](char c) { return c == '\n'; });
    } else if (text.consume_front("\"")) {
      while (!text.empty() && !text.consume_front("\""))
        text = text.substr(text.front() == '\\' ? 2 : 1);
    } else if (!text.consume_front("->")) {
      if (StringRef("([{<").contains(text.front()) &&
          ++depth > maxBracketNesting)
        fail("brackets nest more than ", maxBracketNesting, " deep");
      if (StringRef(")]}>").contains(text.front()))
        depth = std::max<int64_t>(depth - 1, 0);
      text = text.drop_front();
    }
  }
}

bool isTopLevel(Operation &op) {
  return isa<dag::RankOp, dag::FunctionOp, dag::KernelOp>(op);
}

void refuseForeignOps(ModuleOp module) {
  auto refuse = [](Operation &op) {
    throw LocatedError(op.getLoc(), concat("'", op.getName().getStringRef(),
                                           "' cannot stand here in a graph"));
  };
  for (Operation &outer : *module.getBody()) {
    if (!isTopLevel(outer))
      refuse(outer);
    for (Region &region : outer.getRegions())
      for (Operation &op : region.front())
        if (!isa<dag::DagDialect>(op.getDialect()) || isTopLevel(op))
          refuse(op);
  }
}

OwningOpRef<ModuleOp> asGraph(OwningOpRef<ModuleOp> module) {
  if (!module)
    return nullptr;
  // Planning starts from the nodes, and forms its own groups.
  llvm::for_each(module->getOps<dag::RankOp>(), dag::dissolveGroups);
  refuseForeignOps(*module);
  return module;
}

} // namespace

OwningOpRef<ModuleOp> parseMlirFile(MLIRContext &context,
                                    const std::string &path) {
  std::string text = at(dag::originLocation(&context, path), [&] {
    std::string read = readText(path);
    if (StringRef(read).starts_with("\xEF\xBB\xBF"))
      read.erase(0, 3);
    if (!isBytecode({read, path}))
      refuseDeepNesting(read);
    return read;
  });
  return parseSourceString<ModuleOp>(text, ParserConfig(&context), path);
}

OwningOpRef<ModuleOp> importMlirFile(MLIRContext &context,
                                     const std::string &path) {
  return asGraph(parseMlirFile(context, path));
}

OwningOpRef<ModuleOp> importBytecode(MLIRContext &context, StringRef bytes) {
  return asGraph(
      parseSourceString<ModuleOp>(bytes, ParserConfig(&context), "graph"));
}

} // namespace dagplan::importer
