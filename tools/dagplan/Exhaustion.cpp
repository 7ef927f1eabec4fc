// Ends a command with a message and without temporary files when LLVM runs out
// of memory or meets a fatal error.

#include "Commands.h"

#include "dagplan/Support/StagedOutput.h"

#include "llvm/Support/ErrorHandling.h"

#include <atomic>
#include <cstdio>
#include <unistd.h>

namespace dagplan {
namespace {

/// This memory is freed on failure, so that the cleanup can allocate.
std::vector<char> spare;

[[noreturn]] void giveUp(const char *cause) {
  static std::atomic_flag isEnding;
  if (isEnding.test_and_set()) {
    // Another thread is cleaning up, and will end the process first.
    sleep(2);
  } else {
    spare = std::vector<char>();
    std::fprintf(stderr, "error: %s\n", cause);
    abandonTemporaryFolders();
  }
  _exit(1);
}

[[noreturn]] void giveUpForMemory() {
  giveUp("out of memory while compiling the graph");
}

} // namespace

ExitOnExhaustion::ExitOnExhaustion() {
  spare.reserve(size_t{1} << 20);
  std::set_new_handler(giveUpForMemory);
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { giveUpForMemory(); });
  llvm::install_fatal_error_handler(
      [](void *, const char *cause, bool) { giveUp(cause); });
}

ExitOnExhaustion::~ExitOnExhaustion() {
  llvm::remove_fatal_error_handler();
  llvm::remove_bad_alloc_error_handler();
  std::set_new_handler(nullptr);
}

} // namespace dagplan
