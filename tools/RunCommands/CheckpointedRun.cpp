#include "CheckpointedRun.h"

#include "ArrayFiles.h"
#include "dagplan/Support/Fail.h"

#include <array>
#include <iostream>

namespace dagplan {
namespace {

/// A Checkpointer throws in all processes, unless MPI itself has failed.
void together(runtime::Communicator *peers, auto action) {
  try {
    action();
  } catch (const TimeoutError &) {
    throw;
  } catch (const Error &error) {
    std::array<uint64_t, 1> token{};
    if (peers)
      peers->sum(token);
    throw SharedError(error.what());
  }
}

} // namespace

const checkpoint::StopSignal *listenForStop(const RunOptions &options) {
  if (options.checkpoints.folder.empty())
    return nullptr;
  // Never destroyed: a signal that comes late must not kill a finished run.
  static const auto *listener = new checkpoint::StopSignal;
  return listener;
}

void CheckpointedRun::prepare(runtime::Job &job, runtime::Communicator *peers) {
  checkpoint::Options own = options.checkpoints;
  if (own.folder.empty() && own.resumeFrom.empty())
    return readInputs(job, options.inputs, options.steps);
  own.steps = options.steps;
  own.tell = [](const std::string &line) { std::cerr << line + "\n"; };
  together(peers, [&] {
    checkpointer = std::make_unique<checkpoint::Checkpointer>(job, peers, own);
  });
  bool resumes = checkpointer->resumes();
  try {
    readInputs(job, options.inputs, options.steps, /*needsStates=*/!resumes);
  } catch (const Error &error) {
    fail(resumes ? "input_mismatch: " : "", error.what());
  }
  together(peers, [&] { checkpointer->start(); });
}

std::optional<checkpoint::Summary> CheckpointedRun::summary() const {
  return checkpointer ? std::optional(checkpointer->summary()) : std::nullopt;
}

} // namespace dagplan
