// Declares how `dagplan run` reads inputs and writes outputs. A path here names
// a folder of rank<r>.npz files, or one .npz file for a single rank.

#pragma once

#include "dagplan/Runtime/Core/Job.h"
#include "dagplan/Support/StagedOutput.h"

#include <deque>

namespace dagplan {

/// Sets every input that a run of `steps` needs. `path` is empty if the user
/// gave none. In a folder, a file `rank<r>/<name>.npy` takes precedence over
/// the archive. Without `needsStates`, a state's first value may be missing.
void readInputs(const runtime::Job &job, const std::filesystem::path &path,
                int64_t steps, bool needsStates = true);

/// Fails now, rather than after a long run, if `path` cannot be written, or if
/// that would replace an archive of `inputs` or one of `graphFiles`.
void checkOutputPath(const runtime::Job &job, const std::filesystem::path &path,
                     const std::filesystem::path &inputs,
                     std::span<const std::filesystem::path> graphFiles);

/// Adds a written file for each rank to `files`, for the caller to publish.
void stageOutputs(const runtime::Job &job, const std::filesystem::path &path,
                  std::deque<StagedFile> &files);
/// Moves the files into place. Once this returns, they survive a loss of power.
void publishOutputs(std::deque<StagedFile> &files);

} // namespace dagplan
