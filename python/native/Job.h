// Declares the loaded plan behind a `dagplan.Function`.

#pragma once

#include "GpuArray.h"
#include "ResultPool.h"

#include <mutex>
#include <string>
#include <vector>

namespace dagplan::python {

/// It has one rank, and any number of Python threads may call it.
class Job {
public:
  Job(const std::vector<nb::bytes> &folders, const Communicator *communicator,
      int threads, bool profile, double stallSeconds,
      const std::vector<int> &gpus, int resultCheck);

  /// Checks the status of `action(job)`, which has the job to itself and runs
  /// without the GIL.
  void use(auto action) {
    checkWithoutGil([&] {
      std::scoped_lock lock(mutex);
      return action(job.get());
    });
  }

  /// Takes one step. An argument that does not fit its input as it is goes
  /// through `convert(index, value)`. None stands for a state's current value.
  nb::list call(const nb::sequence &arguments, nb::handle convert);
  /// Like `call`, but it also takes GpuArrays, and returns such arrays once the
  /// step is queued.
  nb::list callOnGpu(const nb::sequence &arguments, nb::handle convert);
  /// Copies a value that fits an input to where the plan wants that input.
  nb::object place(size_t index, const DenseArray &value);

  /// These are the steps of `call`, for runs. An output that is bound to null
  /// stays in the job, where `copyOutputs` finds it.
  std::vector<DenseArray> toArrays(const nb::sequence &arguments,
                                   nb::handle convert) const;
  DagplanStatus *bind(const std::vector<DenseArray> &arguments,
                      const std::vector<void *> &results);
  nb::list copyOutputs();

  std::vector<DagplanPort> inputs, outputs;
  size_t rankCount = 0;
  bool profiles = false, isOnGpu = false;
  DagplanRank *rank = nullptr;
  /// A step that fails the check calls this with a capsule of its arrays.
  nb::object diagnose;
  /// This is set while a run owns the job. It may be accessed only within
  /// `use`.
  bool isInRun = false;

private:
  DenseArray toInput(size_t index, nb::handle value, nb::handle convert) const;
  void refuseInRun() const;

  Handle<DagplanJob, dagplanJobDestroy> job;
  nb::object plainArray = nb::module_::import_("numpy").attr("ndarray");
  ResultPool pool;
  std::mutex mutex;
};

void bindResultCheck(nb::class_<Job> &type);

} // namespace dagplan::python
