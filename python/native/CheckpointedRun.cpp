// Binds dagplan-c/Checkpoint.h for `Function.run` and `dagplan.checkpoints`.

#include "CoreModule.h"
#include "Job.h"
#include "RunOptions.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <chrono>
#include <utility>

namespace dagplan::python {
namespace {

/// Wraps a DagplanRun. Other calls of its job are refused until it is closed.
class CheckpointedRun {
public:
  CheckpointedRun(Job &job, int64_t steps,
                  const std::optional<nb::bytes> &folder, int64_t every,
                  int64_t keep, bool resume,
                  const std::optional<nb::bytes> &resumeFrom,
                  const std::optional<nb::bytes> &statusFolder)
      : job(job) {
    // A run without any folder takes `steps` more steps, whereas the C API
    // wants the step to end at.
    if (!folder && !resumeFrom && !statusFolder && steps > 0)
      job.use([&](DagplanJob *own) -> DagplanStatus * {
        steps += std::min(dagplanJobStepsDone(own), INT64_MAX - steps);
        return nullptr;
      });
    RunOptions options =
        makeRunOptions(steps, folder, every, keep, resume, resumeFrom, lines);
    if (statusFolder)
      check(dagplanRunOptionsSetStatusFolder(options.get(),
                                             statusFolder->c_str()));
    job.use([&](DagplanJob *own) {
      if (job.isInRun)
        throw std::runtime_error("the function is in the middle of a run");
      DagplanRun *created = nullptr;
      DagplanStatus *status = dagplanRunCreate(own, options.get(), &created);
      run.reset(created);
      job.isInRun = created != nullptr;
      return status;
    });
  }

  void start(const nb::sequence &arguments, nb::handle convert) {
    arrays = job.toArrays(arguments, convert);
    job.use([&](DagplanJob *) {
      DagplanStatus *status =
          job.bind(arrays, std::vector<void *>(job.outputs.size()));
      return status ? status : dagplanRunStart(run.get());
    });
  }

  /// Takes steps for about 20 ms and then returns, so that Python can handle
  /// signals.
  bool advance(bool stop) {
    using Clock = std::chrono::steady_clock;
    bool goesOn = true;
    job.use([&](DagplanJob *) {
      Clock::time_point end = Clock::now() + std::chrono::milliseconds(20);
      DagplanStatus *status = nullptr;
      do
        status = dagplanRunStep(run.get(), stop, &goesOn);
      while (goesOn && Clock::now() < end);
      return status;
    });
    return goesOn;
  }

  void finish() {
    job.use([&](DagplanJob *) { return dagplanRunFinish(run.get()); });
  }

  std::string report() {
    const char *json = "";
    check(dagplanRunReport(run.get(), &json));
    return json;
  }

  nb::list outputs() { return job.copyOutputs(); }

  nb::list takeLines() {
    nb::list taken;
    for (const std::string &line : std::exchange(lines, {}))
      taken.append(nb::bytes(line.c_str()));
    return taken;
  }

  void abandon(const nb::bytes &reason) {
    job.use([&, text = reason.c_str()](DagplanJob *) {
      return dagplanRunAbandon(run.get(), text);
    });
  }

  void close() {
    job.use([&](DagplanJob *) -> DagplanStatus * {
      run.reset();
      job.isInRun = false;
      return nullptr;
    });
  }

private:
  Job &job;
  std::vector<DenseArray> arrays;
  std::vector<std::string> lines;
  Handle<DagplanRun, dagplanRunDestroy> run;
};

} // namespace

void bindCheckpoints(nb::module_ &module) {
  nb::class_<CheckpointedRun>(module, "CheckpointedRun")
      .def(nb::init<Job &, int64_t, const Path &, int64_t, int64_t, bool,
                    const Path &, const Path &>(),
           nb::arg("job"), nb::arg("steps"), nb::arg("folder").none(),
           nb::arg("every"), nb::arg("keep"), nb::arg("resume"),
           nb::arg("resume_from").none(), nb::arg("status_dir").none(),
           nb::keep_alive<1, 2>())
      .def("start", &CheckpointedRun::start)
      .def("advance", &CheckpointedRun::advance)
      .def("finish", &CheckpointedRun::finish)
      .def("report", &CheckpointedRun::report)
      .def("outputs", &CheckpointedRun::outputs)
      .def("take_lines", &CheckpointedRun::takeLines)
      .def("abandon", &CheckpointedRun::abandon)
      .def("close", &CheckpointedRun::close);
  module.def("inspect_checkpoints", [](const nb::bytes &path) {
    std::vector<std::string> json;
    checkWithoutGil([&, name = path.c_str()] {
      return dagplanCheckpointInspect(name, collect, &json);
    });
    return json.at(0);
  });
  module.def("verify_checkpoints", [](const nb::bytes &path) {
    checkWithoutGil(
        [name = path.c_str()] { return dagplanCheckpointVerify(name); });
  });
  module.def("export_checkpoint",
             [](const nb::bytes &path, const nb::bytes &target) {
               checkWithoutGil([from = path.c_str(), to = target.c_str()] {
                 return dagplanCheckpointExport(from, to);
               });
             });
}

} // namespace dagplan::python
