// Binds the arrays of dagplan-c/Gpu.h, and converts them to and from DLPack's
// capsules.

#include "GpuArray.h"

#include "CoreModule.h"

#include <nanobind/stl/vector.h>

#include <bit>
#include <functional>
#include <numeric>

namespace dagplan::python {
namespace {

struct Gpu {
  Handle<DagplanGpu, dagplanGpuDestroy> handle;
};

/// These calls may need the GIL to release another library's array, so they
/// must not hold the lock that a fork waits for.
void waitWithoutGil(auto call) {
  DagplanStatus *status = nullptr;
  {
    WithoutGil released;
    status = call();
  }
  check(status);
}

nb::object makeGpuArray(auto create) {
  DagplanGpuArray *made = nullptr;
  waitWithoutGil([&] { return create(&made); });
  return GpuArray::wrap(GpuArrayHandle(made));
}

Gpu openGpu(int ordinal) {
  DagplanGpu *handle = nullptr;
  waitWithoutGil([&] { return dagplanGpuCreate(ordinal, &handle); });
  return {decltype(Gpu::handle)(handle)};
}

std::vector<size_t> shapeOf(const GpuArray &array) {
  return {array.info.array.shape,
          array.info.array.shape + array.info.array.axes};
}

size_t sizeOf(const GpuArray &array) {
  const DagplanArray &own = array.info.array;
  return std::reduce(own.shape, own.shape + own.axes, int64_t{1},
                     std::multiplies());
}

size_t bytesOf(const GpuArray &array) {
  return sizeOf(array) * (toDlpack(array.info.array.dtype).bits / 8);
}

nb::object dtypeOf(const GpuArray &array) {
  static std::array<nb::handle, DagplanComplex128 + 1> dtypes;
  DagplanDType dtype = array.info.array.dtype;
  if (!dtypes[dtype].is_valid())
    dtypes[dtype] = nb::module_::import_("numpy")
                        .attr("dtype")(dagplanDTypeName(dtype))
                        .release();
  return nb::borrow(dtypes[dtype]);
}

nb::object download(const GpuArray &array) {
  nb::object result = nb::module_::import_("numpy").attr("empty")(
      shapeOf(array), dtypeOf(array));
  void *to = nb::cast<nb::ndarray<>>(result).data();
  waitWithoutGil([&] {
    return dagplanGpuArrayRead(array.handle.get(), 0, to, bytesOf(array));
  });
  return result;
}

nb::object upload(const Gpu &gpu, const DenseArray &given) {
  std::optional<DagplanArray> array = toArray(given);
  if (!array)
    throw nb::type_error("the array has a dtype that graphs lack");
  return makeGpuArray([&](DagplanGpuArray **out) {
    return dagplanGpuArrayCreate(gpu.handle.get(), &*array, out);
  });
}

/// Returns the array of a capsule, and None if that is dense. Otherwise it
/// returns the range of memory that holds all elements, with the shape, the
/// strides and the position of the first element.
nb::tuple borrow(const Gpu &gpu, const nb::ndarray<nb::ro> &tensor) {
  std::optional<DagplanDType> dtype = fromDlpack(tensor.dtype());
  if (!dtype)
    throw nb::buffer_error("the array has a dtype that graphs lack");
  if (tensor.device_type() != nb::device::cuda::value &&
      tensor.device_type() != nb::device::cuda_managed::value)
    throw nb::buffer_error("the array is not in the memory of a CUDA GPU");
  std::vector<int64_t> shape, strides;
  int64_t dense = 1, first = 0, span = 1;
  bool isDense = true;
  for (size_t axis = tensor.ndim(); axis-- > 0;) {
    int64_t extent = tensor.shape_ptr()[axis], stride = tensor.stride(axis);
    shape.insert(shape.begin(), extent);
    strides.insert(strides.begin(), stride);
    isDense &= extent == 1 || stride == dense;
    dense *= extent;
    first -= std::min<int64_t>(stride, 0) * (extent - 1);
    span += std::abs(stride) * (extent - 1);
  }
  isDense |= dense == 0;
  DagplanArray array{*dtype, shape.size(), shape.data(), tensor.data()};
  if (!isDense)
    array = {*dtype, 1, &span,
             static_cast<const char *>(tensor.data()) -
                 first * int64_t(tensor.itemsize())};

  using Tensor = nb::ndarray<nb::ro>;
  auto owner = std::make_unique<Tensor>(tensor);
  DagplanGpuArray *made = nullptr;
  check(dagplanGpuArrayBorrow(
      gpu.handle.get(), &array,
      [](void *kept) {
        // While Python shuts down, the other library may be gone already.
        if (Py_IsInitialized())
          delete static_cast<Tensor *>(kept);
      },
      owner.get(), &made));
  std::ignore = owner.release();
  return nb::make_tuple(GpuArray::wrap(GpuArrayHandle(made)),
                        isDense ? nb::object(nb::none())
                                : nb::make_tuple(shape, strides, first));
}

/// Returns an object whose `__dlpack__` gives the capsule.
template <typename... Flags>
nb::object describeTensor(nb::handle owner) {
  const auto &array = nb::cast<const GpuArray &>(owner);
  std::vector<size_t> shape = shapeOf(array);
  return nb::ndarray<nb::array_api, Flags...>(
             const_cast<void *>(array.info.array.data), shape.size(),
             shape.data(), owner, nullptr, toDlpack(array.info.array.dtype),
             nb::device::cuda::value, array.info.gpus[0])
      .cast();
}

/// nanobind has no way to set the flag that marks a copy.
void markAsCopy(const nb::capsule &capsule) {
  struct VersionedHeader {
    uint32_t major, minor;
    void *context, *deleter;
    uint64_t flags;
  };
  constexpr uint64_t isCopied = 2;
  if (std::string_view(capsule.name()) == "dltensor_versioned")
    static_cast<VersionedHeader *>(capsule.data())->flags |= isCopied;
}

/// Returns the capsule for a consumer. A copy is its own, and may be written.
nb::capsule lend(nb::handle owner, uintptr_t stream, bool isCopy,
                 nb::handle maxVersion) {
  const DagplanGpuArray *array = nb::cast<const GpuArray &>(owner).handle.get();
  waitWithoutGil([&] {
    return dagplanGpuArrayExport(array, std::bit_cast<void *>(stream));
  });
  nb::object tensor =
      isCopy ? describeTensor<>(owner) : describeTensor<nb::ro>(owner);
  auto capsule = nb::cast<nb::capsule>(
      tensor.attr("__dlpack__")(nb::arg("max_version") = maxVersion));
  if (isCopy)
    markAsCopy(capsule);
  return capsule;
}

} // namespace

GpuArray::GpuArray(GpuArrayHandle given) : handle(std::move(given)) {
  check(dagplanGpuArrayGetInfo(handle.get(), &info));
  ++count;
}

GpuArray::~GpuArray() {
  // An exception may be on its way, and another library's deleter that ran
  // Python code would lose it.
  nb::error_scope pending;
  handle.reset();
  --count;
}

nb::object GpuArray::wrap(GpuArrayHandle given) {
  return nb::cast(new GpuArray(std::move(given)),
                  nb::rv_policy::take_ownership);
}

void bindGpuArrays(nb::module_ &module) {
  module.def("gpu_array_count", [] { return GpuArray::count; });
  nb::class_<Gpu>(module, "Gpu")
      .def(nb::new_(&openGpu))
      .def_prop_ro("stream",
                   [](const Gpu &gpu) {
                     return std::bit_cast<uintptr_t>(
                         dagplanGpuStream(gpu.handle.get()));
                   })
      .def("wait",
           [](const Gpu &gpu) {
             waitWithoutGil([&] { return dagplanGpuWait(gpu.handle.get()); });
           })
      .def("upload", upload)
      .def("borrow", borrow);

  nb::class_<GpuArray>(module, "GpuArray")
      .def_prop_ro("shape",
                   [](const GpuArray &array) {
                     return nb::tuple(nb::cast(shapeOf(array)));
                   })
      .def_prop_ro("dtype", dtypeOf)
      .def_prop_ro("ndim",
                   [](const GpuArray &array) { return array.info.array.axes; })
      .def_prop_ro("size", sizeOf)
      .def_prop_ro("nbytes", bytesOf)
      .def_prop_ro("gpus",
                   [](const GpuArray &array) {
                     return std::vector(array.info.gpus,
                                        array.info.gpus + array.info.devices);
                   })
      .def_prop_ro("page_bytes",
                   [](const GpuArray &array) { return array.info.pageBytes; })
      .def("confirm",
           [](const GpuArray &array) {
             waitWithoutGil(
                 [&] { return dagplanGpuArrayConfirm(array.handle.get()); });
           })
      .def("download", download)
      .def(
          "copy",
          [](const GpuArray &array, const Gpu *gpu) {
            return makeGpuArray([&](DagplanGpuArray **out) {
              return dagplanGpuArrayCopy(
                  array.handle.get(), gpu ? gpu->handle.get() : nullptr, out);
            });
          },
          nb::arg().none() = nb::none())
      .def("lend", lend, nb::arg(), nb::arg(), nb::arg().none())
      // NumPy converts the dtype itself.
      .def("__array__", [](const GpuArray &array, const nb::args &,
                           const nb::kwargs &) { return download(array); })
      .def("__reduce__", [](const GpuArray &array) {
        return download(array).attr("__reduce__")();
      });
}

} // namespace dagplan::python
