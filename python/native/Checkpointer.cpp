// Binds dagplan-c/Checkpointer.h for `dagplan.Checkpointer`.

#include "dagplan-c/Checkpointer.h"
#include "CoreModule.h"
#include "RunOptions.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <utility>

namespace dagplan::python {
namespace {

using Rows =
    nb::ndarray<const int64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Target = nb::ndarray<nb::c_contig, nb::device::cpu>;

/// Wraps a DagplanCheckpointer. The caller checks the shapes of its arrays, and
/// keeps them alive until it has started.
class Checkpointer {
public:
  Checkpointer(const Communicator *communicator, const Path &folder,
               int64_t every, int64_t keep, bool resume, const Path &resumeFrom,
               int64_t budget, int64_t step) {
    RunOptions options = makeRunOptions(INT64_MAX, folder, every, keep, resume,
                                        resumeFrom, lines);
    DagplanCheckpointer *created = nullptr;
    check(dagplanCheckpointerCreate(communicator ? communicator->handle.get()
                                                 : nullptr,
                                    options.get(), step, budget, &created));
    handle.reset(created);
  }

  void setMonitor(const Monitor &monitor) {
    check(dagplanCheckpointerSetMonitor(handle.get(), monitor.handle.get()));
  }

  /// An array without a `restored` one is a fixed input.
  void add(const std::string &name, const DenseArray &value,
           const std::optional<Rows> &rows, bool isSame,
           const std::optional<Target> &restored) {
    DagplanSpread spread = isSame ? DagplanSameOnAllRanks : DagplanOwnArray;
    DagplanNamedArray named{name.c_str(), toArray(value).value(),
                            rows ? DagplanGlobalRows : spread,
                            rows ? rows->data() : nullptr};
    check(restored ? dagplanCheckpointerAddState(handle.get(), &named,
                                                 restored->data())
                   : dagplanCheckpointerAddFixed(handle.get(), &named));
  }

  int64_t start(bool ignoresFirstValues) {
    int64_t step = 0;
    checkWithoutGil([&] {
      return dagplanCheckpointerStart(handle.get(), ignoresFirstValues, &step);
    });
    return step;
  }

  bool afterStep(bool stop) {
    bool isDue = false;
    checkWithoutGil([&] {
      return dagplanCheckpointerAfterStep(handle.get(), stop, &isDue);
    });
    return isDue;
  }

  void save(const std::vector<DenseArray> &states) {
    std::vector<const void *> data;
    data.reserve(states.size());
    for (const DenseArray &state : states)
      data.push_back(state.data());
    checkWithoutGil([&] {
      return dagplanCheckpointerSave(handle.get(), data.data(), data.size());
    });
  }

  void finish() {
    checkWithoutGil([&] { return dagplanCheckpointerFinish(handle.get()); });
  }

  std::string report() {
    const char *json = "";
    check(dagplanCheckpointerReport(handle.get(), &json));
    return json;
  }

  nb::list takeLines() {
    nb::list taken;
    for (const std::string &line : std::exchange(lines, {}))
      taken.append(nb::bytes(line.c_str()));
    return taken;
  }

  void close() {
    WithoutGil released;
    handle.reset();
  }

private:
  std::vector<std::string> lines;
  Handle<DagplanCheckpointer, dagplanCheckpointerDestroy> handle;
};

} // namespace

void bindCheckpointer(nb::module_ &module) {
  nb::class_<Checkpointer>(module, "Checkpointer")
      .def(nb::init<const Communicator *, const Path &, int64_t, int64_t, bool,
                    const Path &, int64_t, int64_t>(),
           nb::arg("communicator").none(), nb::arg("folder").none(),
           nb::arg("every"), nb::arg("keep"), nb::arg("resume"),
           nb::arg("resume_from").none(), nb::arg("budget"), nb::arg("step"))
      .def("set_monitor", &Checkpointer::setMonitor)
      .def("add", &Checkpointer::add, nb::arg("name"),
           nb::arg("value").noconvert(), nb::arg("rows").noconvert().none(),
           nb::arg("is_same"), nb::arg("restored").noconvert().none())
      .def("start", &Checkpointer::start)
      .def("after_step", &Checkpointer::afterStep)
      .def("save", &Checkpointer::save)
      .def("finish", &Checkpointer::finish)
      .def("report", &Checkpointer::report)
      .def("take_lines", &Checkpointer::takeLines)
      .def("close", &Checkpointer::close);
}

} // namespace dagplan::python
