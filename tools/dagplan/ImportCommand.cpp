// Implements `dagplan import`, which writes a graph as text or bytecode of the
// dag dialect.

#include "Commands.h"

#include "dagplan/Compiler/Pipeline/LoadedModule.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/StagedOutput.h"

#include "mlir/Bytecode/BytecodeWriter.h"

namespace dagplan {

void importCommand(const ImportOptions &options) {
  ExitOnExhaustion guard;
  LoadedModule loaded(options.graph);
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (options.output.ends_with(".mlirbc"))
    loaded.require(mlir::writeBytecodeToFile(loaded.module(), stream));
  else
    loaded.module().print(
        stream, mlir::OpPrintingFlags().enableDebugInfo().assumeVerified());
  if (options.output == "-") {
    llvm::outs() << text;
    finishOutput();
    return;
  }
  StagedFile file(options.output);
  file.refuseToReplace(loaded.files());
  writeFile(file.path(), text);
  file.publish();
}

} // namespace dagplan
