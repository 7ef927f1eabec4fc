#pragma once

#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/StagedOutput.h"

#include "llvm/Support/Program.h"

namespace dagplan::codegen {

/// How a program ended, and what it printed.
struct Outcome {
  bool succeeded;
  std::string output, errors;
};

/// Waits for `program`, whose `args` begin with its name, and which reads
/// `input`. Throws an Error if it cannot start, or is killed.
inline Outcome runProgram(const std::string &program,
                          llvm::ArrayRef<llvm::StringRef> args,
                          std::string_view input = "") {
  TemporaryFolder work;
  std::array<std::string, 3> files{
      work.path() / "input", work.path() / "output", work.path() / "errors"};
  writeFile(files[0], input);
  std::string fault;
  int status = llvm::sys::ExecuteAndWait(
      program, args, std::nullopt,
      {llvm::StringRef(files[0]), llvm::StringRef(files[1]),
       llvm::StringRef(files[2])},
      /*SecondsToWait=*/0, /*MemoryLimit=*/0, &fault);
  if (status < 0)
    fail("cannot run ", program, ": ", fault);
  return {status == 0, readFile(files[1]), readFile(files[2])};
}

} // namespace dagplan::codegen
