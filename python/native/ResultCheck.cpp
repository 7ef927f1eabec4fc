// Binds the runtime's half of dagplan-c/Check.h, and calls back into Python for
// the diagnosis of a failed step.

#include "Job.h"
#include "dagplan-c/Check.h"

#include <nanobind/stl/vector.h>

namespace dagplan::python {
namespace {

DagplanStatus *callWithGil(const Job &job, const DagplanFailedStep *step) {
  nb::gil_scoped_acquire gil;
  try {
    job.diagnose(nb::capsule(step));
    return nullptr;
  } catch (const nb::python_error &error) {
    nb::object errors = nb::module_::import_("dagplan.errors");
    DagplanStatus *status = dagplanStatusCreate(
        error.matches(errors.attr("NotFiniteError")) ? DagplanNotFinite
                                                     : DagplanFailed,
        nb::bytes(errors.attr("reason_of")(error.value())).c_str());
    // Ctrl-C must not be lost in the text of a status. The next Python code to
    // run raises it again.
    if (error.matches(PyExc_KeyboardInterrupt))
      PyErr_SetInterrupt();
    return status;
  }
}

DagplanStatus *diagnoseInPython(const DagplanFailedStep *step, void *job) {
  // A thread that forks holds the GIL while it waits for the gate.
  struct OpenGate {
    OpenGate() { forkGate().unlock_shared(); }
    ~OpenGate() { forkGate().lock_shared(); }
  } gate;
  return callWithGil(*static_cast<Job *>(job), step);
}

} // namespace

void bindResultCheck(nb::class_<Job> &type) {
  type.def(
      "set_diagnoser",
      [](Job &job, nb::object diagnose) {
        if (!std::exchange(job.diagnose, std::move(diagnose)).is_valid())
          job.use([&](DagplanJob *own) {
            return dagplanJobSetDiagnoser(own, diagnoseInPython, &job);
          });
      },
      nb::arg().none());
  // The caller of these two must keep other threads from using the job.
  type.def("exempt_outputs", [](Job &job, const std::vector<bool> &areExempt) {
    for (size_t k = 0; k < areExempt.size(); ++k)
      check(dagplanRankExemptOutput(job.rank, k, areExempt[k]));
  });
  type.def("unclean_outputs", [](const Job &job) {
    std::vector<size_t> unclean;
    for (size_t k = 0; k < job.outputs.size(); ++k) {
      bool isClean = true;
      check(dagplanRankIsOutputClean(job.rank, k, &isClean));
      if (!isClean)
        unclean.push_back(k);
    }
    return unclean;
  });
}

} // namespace dagplan::python
