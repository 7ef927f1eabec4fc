#include "Commands.h"

#include "dagplan/Compiler/Pipeline/Compiler.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/StagedOutput.h"

#include "mlir/Bytecode/BytecodeWriter.h"

namespace dagplan {

void importCommand(const ImportOptions &options) {
  ExitOnExhaustion guard;
  Compiler compiler(options.graph);
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (options.output.ends_with(".mlirbc"))
    compiler.require(mlir::writeBytecodeToFile(compiler.module(), stream));
  else
    compiler.module().print(
        stream, mlir::OpPrintingFlags().enableDebugInfo().assumeVerified());
  if (options.output == "-") {
    llvm::outs() << text;
    finishOutput();
    return;
  }
  StagedFile file(options.output);
  file.refuseToReplace(compiler.files());
  writeFile(file.path(), text);
  file.publish();
}

} // namespace dagplan
