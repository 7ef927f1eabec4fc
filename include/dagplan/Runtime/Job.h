#pragma once

#include "dagplan/Runtime/Rank.h"

#include <filesystem>
#include <memory>

namespace dagplan::runtime {

struct JobOptions {
  /// 0 for all cores that this process may use.
  int threads = 0;
  bool profile = false;
};

/// A loaded plan, ready to step. Each fault is an Error. One thread uses a job
/// at a time.
class Job {
public:
  explicit Job(const std::filesystem::path &folder,
               const JobOptions &options = {});
  ~Job();

  /// The ranks that run in this process, in rising order.
  std::span<Rank *const> ranks() const;
  int threads() const;
  int64_t stepsDone() const;

  /// Runs one step of each rank; allocates nothing. If it fails part-way, the
  /// states are lost and the job refuses further steps.
  void step();

private:
  struct Parts;
  std::unique_ptr<Parts> parts;
};

} // namespace dagplan::runtime
