// Runs an outside compiler or assembler, and captures what it prints.

#pragma once

#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/StagedOutput.h"

#include "llvm/Support/Program.h"

#include <csignal>

namespace dagplan::codegen {

struct ProgramResult {
  bool succeeded;
  std::string output, errors;
};

/// Runs `program` with `input` as its standard input, and waits for it. `args`
/// begin with its name. Throws an Error if it cannot start, or is killed.
inline ProgramResult runProgram(const std::string &program,
                                llvm::ArrayRef<llvm::StringRef> args,
                                std::string_view input = "") {
  TemporaryFolder work;
  std::array<std::string, 3> files{
      work.path() / "input", work.path() / "output", work.path() / "errors"};
  writeFile(files[0], input);
  std::string error;
  // Launchers pass SIGUSR1, which asks a run to save and stop, to a rank's
  // whole process group. The program inherits this mask, and so is not killed
  // by it.
  sigset_t stopSignal, earlierMask;
  sigemptyset(&stopSignal);
  sigaddset(&stopSignal, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &stopSignal, &earlierMask);
  int status = llvm::sys::ExecuteAndWait(
      program, args, std::nullopt,
      {llvm::StringRef(files[0]), llvm::StringRef(files[1]),
       llvm::StringRef(files[2])},
      /*SecondsToWait=*/0, /*MemoryLimit=*/0, &error);
  pthread_sigmask(SIG_SETMASK, &earlierMask, nullptr);
  if (status < 0)
    fail("cannot run ", program, ": ", error);
  return {status == 0, readFile(files[1]), readFile(files[2])};
}

} // namespace dagplan::codegen
