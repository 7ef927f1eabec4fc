// Binds dagplan-c/Monitor.h, through which a Python program publishes its
// status.

#include "dagplan-c/Monitor.h"

#include "CoreModule.h"
#include "Job.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

namespace dagplan::python {
namespace {

using OptionalText = const std::optional<nb::bytes> &;

const char *textOrNull(OptionalText text) {
  return text ? text->c_str() : nullptr;
}

Monitor createMonitor(OptionalText folder, const Communicator *communicator,
                      double stallSeconds, bool exitsOnStall) {
  DagplanMonitor *handle = nullptr;
  checkWithoutGil([&, path = textOrNull(folder)] {
    return dagplanMonitorCreate(
        path, communicator ? communicator->handle.get() : nullptr, stallSeconds,
        exitsOnStall, &handle);
  });
  return {decltype(Monitor::handle)(handle)};
}

void follow(const Monitor &monitor, Job &job,
            const std::vector<int64_t> &ranks) {
  job.use([&](DagplanJob *own) {
    return dagplanMonitorFollow(monitor.handle.get(), own, ranks.data(),
                                ranks.size());
  });
}

void reportDoing(const Monitor &monitor, const nb::bytes &doing,
                 OptionalText wait, bool isProgress) {
  check(dagplanMonitorReport(monitor.handle.get(), doing.c_str(),
                             textOrNull(wait), isProgress));
}

nb::bytes timeOut(const Monitor &monitor) {
  const char *report = "";
  checkWithoutGil(
      [&] { return dagplanMonitorTimeOut(monitor.handle.get(), &report); });
  return nb::bytes(report);
}

} // namespace

void bindMonitor(nb::module_ &module) {
  module.def("is_launched", dagplanIsLaunched);
  nb::class_<Monitor>(module, "Monitor")
      .def(nb::new_(&createMonitor), nb::arg("folder").none(),
           nb::arg("communicator").none(), nb::arg("stall_timeout"),
           nb::arg("exits_on_stall"))
      .def("follow", follow)
      .def("report", reportDoing, nb::arg("doing"), nb::arg("wait").none(),
           nb::arg("is_progress"))
      .def("set_step",
           [](const Monitor &monitor, int64_t step) {
             check(dagplanMonitorSetStep(monitor.handle.get(), step));
           })
      .def("finish",
           [](const Monitor &monitor) {
             check(dagplanMonitorFinish(monitor.handle.get()));
           })
      .def("fail",
           [](const Monitor &monitor, const nb::bytes &reason) {
             check(dagplanMonitorFail(monitor.handle.get(), reason.c_str()));
           })
      .def("time_out", timeOut);
}

} // namespace dagplan::python
