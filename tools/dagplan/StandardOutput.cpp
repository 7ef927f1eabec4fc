// Turns a failed write to standard output into an error of the command.

#include "Commands.h"

#include "dagplan/Support/Fail.h"

#include "llvm/Support/raw_ostream.h"

namespace dagplan {

void finishOutput() {
  llvm::raw_fd_ostream &os = llvm::outs();
  os.flush();
  std::error_code error = os.error();
  // A stream that still has an error aborts when it is destroyed.
  os.clear_error();
  if (error)
    fail("cannot write to standard output: ", error.message());
}

} // namespace dagplan
