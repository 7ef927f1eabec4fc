// Binds the planner's C API as the Python module `dagplan._planner`.

#include "Glue.h"
#include "dagplan-c/Check.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

using namespace dagplan::python;

namespace {

using OptionValue =
    std::variant<bool, int64_t, std::string, std::vector<int64_t>>;

DagplanStatus *setOption(DagplanPlanner *planner, const char *name,
                         const OptionValue &value) {
  if (const auto *flag = std::get_if<bool>(&value))
    return dagplanPlannerSetFlag(planner, name, *flag);
  if (const auto *number = std::get_if<int64_t>(&value))
    return dagplanPlannerSetInteger(planner, name, *number);
  if (const auto *text = std::get_if<std::string>(&value))
    return dagplanPlannerSetString(planner, name, text->c_str());
  const auto &list = std::get<std::vector<int64_t>>(value);
  return dagplanPlannerSetIntegers(planner, name, list.data(), list.size());
}

void setText(DagplanPlanner *planner, const std::optional<nb::bytes> &text,
             const std::map<std::string, DenseArray> &constants) {
  if (text)
    check(dagplanPlannerSetText(planner, text->c_str(), text->size()));
  for (const auto &[key, constant] : constants) {
    DagplanArray array = toArray(constant).value();
    check(dagplanPlannerAddConstant(planner, key.c_str(), &array));
  }
}

/// Plans a graph into `folder`, and returns the report as JSON.
std::string plan(const std::vector<nb::bytes> &paths,
                 const std::optional<nb::bytes> &text,
                 const std::map<std::string, DenseArray> &constants,
                 const std::map<std::string, int64_t> &sizes,
                 const std::map<std::string, OptionValue> &options, int threads,
                 const Communicator *communicator, const nb::bytes &folder) {
  DagplanPlanner *planner = nullptr;
  check(dagplanPlannerCreate(&planner));
  Handle<DagplanPlanner, dagplanPlannerDestroy> owner(planner);
  for (const nb::bytes &path : paths)
    check(dagplanPlannerAddPath(planner, path.c_str()));
  setText(planner, text, constants);
  for (const auto &[name, value] : sizes)
    check(dagplanPlannerSetSize(planner, name.c_str(), value));
  for (const auto &[name, value] : options)
    check(setOption(planner, name.c_str(), value));
  check(dagplanPlannerSetThreads(planner, threads));
  if (communicator)
    check(dagplanPlannerSetCommunicator(planner, communicator->handle.get()));
  const char *target = folder.c_str(), *report = nullptr;
  checkWithoutGil([&] { return dagplanPlannerRun(planner, target); });
  check(dagplanPlannerReport(planner, &report));
  return report;
}

void explain(const nb::bytes &folder, const std::optional<std::string> &profile,
             const std::optional<nb::bytes> &title, const nb::bytes &page) {
  const char *from = folder.c_str(), *to = page.c_str();
  const char *heading = title ? title->c_str() : nullptr;
  checkWithoutGil([&] {
    return dagplanExplainPlan(from, profile ? profile->c_str() : nullptr,
                              heading, to);
  });
}

void diagnose(const nb::capsule &step, const std::optional<nb::bytes> &text,
              const std::map<std::string, DenseArray> &constants,
              const std::map<std::string, std::string> &names) {
  DagplanPlanner *planner = nullptr;
  check(dagplanPlannerCreate(&planner));
  Handle<DagplanPlanner, dagplanPlannerDestroy> owner(planner);
  setText(planner, text, constants);
  for (const auto &[usual, words] : names)
    check(dagplanPlannerRename(planner, usual.c_str(), words.c_str()));
  const auto *failed = static_cast<const DagplanFailedStep *>(step.data());
  checkWithoutGil([&] { return dagplanPlannerDiagnose(planner, failed); });
}

} // namespace

NB_MODULE(_planner, module) {
  // LLVM's static objects must outlast a daemon thread's planning.
  Py_AtExit([] { forkGate().lock(); });
  module.def("plan", plan, nb::arg("paths"), nb::arg("text").none(),
             nb::arg("constants"), nb::arg("sizes"), nb::arg("options"),
             nb::arg("threads"), nb::arg("communicator").none(),
             nb::arg("folder"));
  module.def("explain", explain, nb::arg("folder"), nb::arg("profile").none(),
             nb::arg("title").none(), nb::arg("page"));
  module.def("diagnose", diagnose, nb::arg("step"), nb::arg("text").none(),
             nb::arg("constants"), nb::arg("names"));
}
