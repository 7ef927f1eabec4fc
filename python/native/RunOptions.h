// Makes the options of saving and resuming, which a plan's run and a solver's
// checkpointer share.

#pragma once

#include "Glue.h"
#include "dagplan-c/Checkpoint.h"

#include <string>
#include <vector>

namespace dagplan::python {

using Path = std::optional<nb::bytes>;
using RunOptions = Handle<DagplanRunOptions, dagplanRunOptionsDestroy>;

/// Appends `text` to `lines`, which is a vector of strings.
inline void collect(const char *text, void *lines) {
  static_cast<std::vector<std::string> *>(lines)->emplace_back(text);
}

/// Notes and warnings go to `lines`, which must outlive the run.
inline RunOptions makeRunOptions(int64_t steps, const Path &folder,
                                 int64_t every, int64_t keep, bool resume,
                                 const Path &resumeFrom,
                                 std::vector<std::string> &lines) {
  DagplanRunOptions *options = nullptr;
  check(dagplanRunOptionsCreate(steps, &options));
  RunOptions owner(options);
  if (folder)
    check(dagplanRunOptionsSetFolder(options, folder->c_str(), every, keep,
                                     resume));
  if (resumeFrom)
    check(dagplanRunOptionsSetResumeFrom(options, resumeFrom->c_str()));
  check(dagplanRunOptionsSetStopOnSignal(options, folder.has_value()));
  check(dagplanRunOptionsSetListener(options, collect, &lines));
  return owner;
}

} // namespace dagplan::python
