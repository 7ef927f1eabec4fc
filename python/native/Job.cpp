// Binds NumPy arrays to a job's inputs and outputs, without copies where they
// fit.

#include "Job.h"

#include "CoreModule.h"
#include "dagplan-c/Check.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

namespace dagplan::python {
namespace {

bool fits(const DenseArray &array, const DagplanPort &port) {
  nb::dlpack::dtype dtype = toDlpack(port.dtype);
  size_t leading = port.role == DagplanStream ? 1 : 0;
  size_t unit = dtype.bits / (port.dtype >= DagplanComplex64 ? 16 : 8);
  return array.dtype() == dtype && array.ndim() == port.axes + leading &&
         std::equal(port.shape, port.shape + port.axes,
                    array.shape_ptr() + leading) &&
         reinterpret_cast<uintptr_t>(array.data()) % unit == 0;
}

bool fits(const DagplanArray &array, const DagplanPort &port) {
  return array.dtype == port.dtype && port.role != DagplanStream &&
         std::equal(port.shape, port.shape + port.axes, array.shape,
                    array.shape + array.axes);
}

nb::object toNumpy(const DagplanPort &port, const nb::capsule &memory) {
  std::vector<size_t> shape(port.shape, port.shape + port.axes);
  return nb::ndarray<nb::numpy>(memory.data(), shape.size(), shape.data(),
                                memory, nullptr, toDlpack(port.dtype))
      .cast();
}

nb::list describe(const std::vector<DagplanPort> &ports) {
  nb::list list;
  for (const DagplanPort &port : ports)
    list.append(nb::make_tuple(
        port.name, std::vector(port.shape, port.shape + port.axes),
        dagplanDTypeName(port.dtype), static_cast<int>(port.role)));
  return list;
}

std::string report(Job &job, bool withPeaks) {
  std::string text;
  job.use([&](DagplanJob *handle) {
    const char *json = "";
    DagplanStatus *status =
        (withPeaks ? dagplanJobReport : dagplanJobReportWithoutPeaks)(handle,
                                                                      &json);
    text = json;
    return status;
  });
  return text;
}

} // namespace

Job::Job(const std::vector<nb::bytes> &folders,
         const Communicator *communicator, int threads, bool profile,
         double stallSeconds, const std::vector<int> &gpus, int resultCheck) {
  DagplanJobOptions *options = nullptr;
  check(dagplanJobOptionsCreate(&options));
  Handle<DagplanJobOptions, dagplanJobOptionsDestroy> owner(options);
  check(dagplanJobOptionsSetThreads(options, threads));
  check(dagplanJobOptionsSetProfile(options, profile));
  check(dagplanJobOptionsSetStallTimeout(options, stallSeconds));
  check(dagplanJobOptionsSetGpus(options, gpus.data(), gpus.size()));
  check(dagplanJobOptionsSetCheck(options, DagplanCheck(resultCheck)));
  check(dagplanJobOptionsSetCommunicator(
      options, communicator ? communicator->handle.get() : nullptr));
  std::vector<const char *> paths;
  for (const nb::bytes &folder : folders)
    paths.push_back(folder.c_str());
  DagplanJob *loaded = nullptr;
  checkWithoutGil([&] {
    return dagplanJobLoad(paths.data(), paths.size(), options, &loaded);
  });
  job.reset(loaded);

  profiles = profile;
  rankCount = dagplanJobRankCount(loaded);
  check(dagplanJobGetRank(loaded, 0, &rank));
  isOnGpu = dagplanRankGpuCount(rank) > 0;
  for (size_t k = 0; k < dagplanRankInputCount(rank); ++k)
    check(dagplanRankGetInput(rank, k, &inputs.emplace_back()));
  for (size_t k = 0; k < dagplanRankOutputCount(rank); ++k)
    check(dagplanRankGetOutput(rank, k, &outputs.emplace_back()));
}

DagplanStatus *Job::bind(const std::vector<DenseArray> &arguments,
                         const std::vector<void *> &results) {
  for (size_t k = 0; k < inputs.size(); ++k) {
    const DenseArray &given = arguments[k];
    if (!given.is_valid())
      continue;
    DagplanArray array{inputs[k].dtype, given.ndim(), given.shape_ptr(),
                       given.data()};
    if (DagplanStatus *status = dagplanRankBindInput(rank, k, &array))
      return status;
  }
  for (size_t k = 0; k < outputs.size(); ++k)
    if (DagplanStatus *status =
            dagplanRankBindOutput(rank, k, results[k], outputs[k].bytes))
      return status;
  return nullptr;
}

DenseArray Job::toInput(size_t index, nb::handle value,
                        nb::handle convert) const {
  DenseArray array;
  if (value.is_none() && inputs[index].role == DagplanState)
    return array;
  // Only a plain ndarray is taken directly. A subclass may have a mask, and
  // nanobind crashes on a buffer without strides, such as that of ctypes.
  // `convert` lets NumPy view those without a copy.
  if (!value.type().is(plainArray) ||
      !nb::try_cast(value, array, /*convert=*/false) ||
      !fits(array, inputs[index]))
    array = nb::cast<DenseArray>(convert(index, value), /*convert=*/false);
  return array;
}

std::vector<DenseArray> Job::toArrays(const nb::sequence &arguments,
                                      nb::handle convert) const {
  std::vector<DenseArray> arrays(inputs.size());
  for (size_t k = 0; k < inputs.size(); ++k)
    arrays[k] = toInput(k, nb::object(arguments[k]), convert);
  return arrays;
}

void Job::refuseInRun() const {
  if (isInRun)
    throw std::runtime_error("the function is in the middle of a run");
}

nb::list Job::copyOutputs() {
  nb::list results;
  for (size_t k = 0; k < outputs.size(); ++k) {
    nb::capsule block = ResultPool::take(outputs[k].bytes);
    use([&, to = static_cast<char *>(block.data())](DagplanJob *) {
      DagplanArray array{};
      DagplanStatus *status = dagplanRankReadOutput(rank, k, &array);
      if (!status)
        std::copy_n(static_cast<const char *>(array.data), outputs[k].bytes,
                    to);
      return status;
    });
    results.append(toNumpy(outputs[k], block));
  }
  return results;
}

nb::list Job::call(const nb::sequence &arguments, nb::handle convert) {
  std::vector<DenseArray> arrays = toArrays(arguments, convert);
  std::vector<nb::capsule> blocks;
  std::vector<void *> targets;
  for (const DagplanPort &port : outputs)
    targets.push_back(blocks.emplace_back(ResultPool::take(port.bytes)).data());
  use([&](DagplanJob *own) {
    refuseInRun();
    DagplanStatus *status = bind(arrays, targets);
    return status ? status : dagplanJobStep(own);
  });
  nb::list results;
  for (size_t k = 0; k < outputs.size(); ++k)
    results.append(toNumpy(outputs[k], blocks[k]));
  return results;
}

nb::list Job::callOnGpu(const nb::sequence &arguments, nb::handle convert) {
  // The tuple keeps the arrays alive while other threads run.
  nb::tuple held(arguments);
  std::vector<DenseArray> onHost(inputs.size());
  std::vector<const DagplanGpuArray *> onGpu(inputs.size());
  for (size_t k = 0; k < inputs.size(); ++k) {
    nb::object value = held[k];
    if (const GpuArray *array = nullptr;
        nb::try_cast(value, array, /*convert=*/false) && array &&
        fits(array->info.array, inputs[k]))
      onGpu[k] = array->handle.get();
    else
      onHost[k] = toInput(k, value, convert);
  }
  std::vector<GpuArrayHandle> made(outputs.size());
  use([&](DagplanJob *own) {
    refuseInRun();
    DagplanStatus *status = bind(onHost, std::vector<void *>(outputs.size()));
    for (size_t k = 0; k < inputs.size() && !status; ++k)
      if (onGpu[k])
        status = dagplanRankBindGpuInput(rank, k, onGpu[k]);
    status = status ? status : dagplanJobSubmit(own);
    for (size_t k = 0; k < outputs.size() && !status; ++k) {
      DagplanGpuArray *result = nullptr;
      status = dagplanRankGetGpuOutput(rank, k, &result);
      made[k].reset(result);
    }
    dagplanStatusDestroy(dagplanRankReleaseArrays(rank));
    return status;
  });
  nb::list results;
  for (GpuArrayHandle &result : made)
    results.append(GpuArray::wrap(std::move(result)));
  return results;
}

nb::object Job::place(size_t index, const DenseArray &value) {
  std::optional<DagplanArray> array = toArray(value);
  DagplanGpuArray *placed = nullptr;
  use([&](DagplanJob *) {
    return dagplanRankPlaceInput(rank, index, array ? &*array : nullptr,
                                 &placed);
  });
  return GpuArray::wrap(GpuArrayHandle(placed));
}

void bindJob(nb::module_ &module) {
  nb::class_<Job> type(module, "Job");
  bindResultCheck(type);
  type.def(nb::init<const std::vector<nb::bytes> &, const Communicator *, int,
                    bool, double, const std::vector<int> &, int>(),
           nb::arg("folders"), nb::arg("communicator").none(),
           nb::arg("threads"), nb::arg("profile"), nb::arg("stall_timeout"),
           nb::arg("gpus"), nb::arg("check"))
      .def_ro("rank_count", &Job::rankCount)
      .def_ro("profiles", &Job::profiles)
      .def("inputs", [](const Job &job) { return describe(job.inputs); })
      .def("outputs", [](const Job &job) { return describe(job.outputs); })
      .def_ro("is_on_gpu", &Job::isOnGpu)
      .def("call", &Job::call)
      .def("call_on_gpu", &Job::callOnGpu)
      .def("place", &Job::place)
      .def("report", report, nb::arg("with_peaks") = false)
      .def("abandon", [](Job &job, const nb::bytes &reason) {
        const char *text = reason.c_str();
        job.use([&](DagplanJob *own) { return dagplanJobAbandon(own, text); });
      });
}

} // namespace dagplan::python
