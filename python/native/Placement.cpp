// Binds dagplan-c/Placement.h for `dagplan.placement`.

#include "dagplan-c/Placement.h"
#include "CoreModule.h"

#include <nanobind/stl/array.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <bit>
#include <span>

namespace dagplan::python {
namespace {

using Integers = std::vector<int64_t>;
using Leaves = std::vector<std::array<int64_t, 3>>;

template <typename T, auto Destroy>
struct Owner {
  /// `call` stores the new handle at the address that it is given.
  explicit Owner(auto call) {
    T *made = nullptr;
    call(&made);
    handle.reset(made);
  }
  T *get() const { return handle.get(); }

  Handle<T, Destroy> handle;
};

using Partition = Owner<DagplanPartition, dagplanPartitionDestroy>;
using Grid = Owner<DagplanGrid, dagplanGridDestroy>;
using Evaluation = Owner<DagplanEvaluation, dagplanEvaluationDestroy>;
using Place = Owner<DagplanPlace, dagplanPlaceDestroy>;
using Memory = Owner<DagplanMemory, dagplanMemoryDestroy>;

template <typename Result>
std::unique_ptr<Result> make(auto function, auto... arguments) {
  return std::make_unique<Result>(
      [&](auto **out) { check(function(arguments..., out)); });
}

DagplanIntegers view(const Integers &list) {
  return {list.data(), list.size()};
}

nb::tuple toTuple(const int64_t *values, size_t count) {
  return nb::tuple(nb::cast(Integers(values, values + count)));
}
nb::tuple toTuple(DagplanIntegers list) {
  return toTuple(list.values, list.count);
}

template <typename Triple>
nb::list toTriples(const Triple *first, size_t count) {
  nb::list triples;
  for (auto [a, b, c] : std::span(first, count))
    triples.append(nb::make_tuple(a, b, c));
  return triples;
}

struct Mapping {
  static std::unique_ptr<Mapping> of(auto function, auto... arguments) {
    auto mapping = std::make_unique<Mapping>();
    mapping->open(function, arguments...);
    return mapping;
  }

  void open(auto function, auto... arguments) {
    DagplanMapping *made = nullptr;
    check(function(arguments..., &made));
    handle.reset(made);
  }

  /// Calls a function that evaluates the mapping. It keeps the GIL only if the
  /// mapping is a Python callable.
  template <typename Result>
  std::unique_ptr<Result> use(auto function, auto... arguments) const {
    if (callable.is_valid())
      return make<Result>(function, arguments...);
    return std::make_unique<Result>([&](auto **out) {
      checkWithoutGil([&] { return function(arguments..., out); });
    });
  }

  Handle<DagplanMapping, dagplanMappingDestroy> handle;
  /// The callable returns a list of one integer for each grid axis, or raises.
  nb::object callable;
  nb::object failure = nb::none();
};

int callPythonMapping(const int64_t *index, const int64_t *shape, size_t rank,
                      const int64_t *grid, size_t gridRank,
                      int64_t *coordinates, void *context) {
  auto &mapping = *static_cast<Mapping *>(context);
  try {
    nb::object answer = mapping.callable(
        toTuple(index, rank), toTuple(shape, rank), toTuple(grid, gridRank));
    for (size_t axis = 0; axis < gridRank; ++axis)
      coordinates[axis] = nb::cast<int64_t>(answer[axis]);
    return 0;
  } catch (const nb::python_error &error) {
    mapping.failure = nb::borrow(error.value());
    return 1;
  }
}

std::unique_ptr<Partition> fromLeaves(const Integers &shape,
                                      const Integers &padded,
                                      const Integers &grid, const Leaves &place,
                                      const Leaves &local) {
  std::vector<DagplanLeaf> leaves;
  for (const Leaves *mode : {&place, &local})
    for (auto [extent, stride, axis] : *mode)
      leaves.push_back({extent, stride, axis});
  return make<Partition>(
      dagplanPartitionFromLeaves, view(shape), view(padded), view(grid),
      DagplanMode{leaves.data(), place.size()},
      DagplanMode{leaves.data() + place.size(), local.size()});
}

nb::tuple describePartition(const Partition &partition) {
  DagplanPartitionInfo info;
  check(dagplanPartitionDescribe(partition.get(), &info));
  return nb::make_tuple(toTuple(info.shape), toTuple(info.paddedShape),
                        toTuple(info.grid),
                        toTriples(info.placeMode.leaves, info.placeMode.count),
                        toTriples(info.localMode.leaves, info.localMode.count));
}

nb::tuple describeEvaluation(const Evaluation &evaluation, size_t positions) {
  DagplanEvaluationInfo info;
  check(dagplanEvaluationDescribe(evaluation.get(), &info));
  Integers bytes(positions);
  check(dagplanEvaluationBytesPerPosition(evaluation.get(), bytes.data(),
                                          positions));
  return nb::make_tuple(info.totalBytes, info.pageBytes, info.pages,
                        info.reservedBytes, info.allocations, info.localBytes,
                        info.accuracy, info.imbalance, toTuple(view(bytes)),
                        toTuple(info.places), toTuple(info.bytesPerPlace),
                        toTriples(info.runs, info.runCount));
}

int64_t queryInteger(auto function, auto... arguments) {
  int64_t answer = 0;
  check(function(arguments..., &answer));
  return answer;
}

void bindPartition(nb::module_ &module) {
  nb::class_<Partition>(module, "Partition")
      .def_static("from_spec",
                  [](const Integers &shape, const Integers &grid,
                     const nb::bytes &spec) {
                    return make<Partition>(dagplanPartitionFromSpec,
                                           view(shape), view(grid),
                                           spec.c_str());
                  })
      .def_static("from_leaves", fromLeaves)
      .def("describe", describePartition)
      .def("offset",
           [](const Partition &partition, int64_t position) {
             return queryInteger(dagplanPartitionOffset, partition.get(),
                                 position);
           })
      .def("owner", [](const Partition &partition, const Integers &index) {
        return queryInteger(dagplanPartitionOwner, partition.get(),
                            view(index));
      });
}

void bindMapping(nb::module_ &module) {
  nb::class_<Mapping>(module, "Mapping")
      .def_static("from_partition",
                  [](const Partition &partition) {
                    return Mapping::of(dagplanMappingFromPartition,
                                       partition.get());
                  })
      .def_static("from_address",
                  [](uintptr_t address) {
                    return Mapping::of(
                        dagplanMappingFromFunction,
                        std::bit_cast<DagplanOwnerFunction>(address), nullptr);
                  })
      .def_static("from_callable",
                  [](const nb::callable &callable) {
                    auto mapping = std::make_unique<Mapping>();
                    mapping->callable = callable;
                    mapping->open(dagplanMappingFromFunction, callPythonMapping,
                                  mapping.get());
                    return mapping;
                  })
      .def_static("blocked",
                  [](int64_t dimension) {
                    return Mapping::of(dagplanMappingBlocked, dimension);
                  })
      .def_static("cyclic", [] { return Mapping::of(dagplanMappingCyclic); })
      .def_rw("failure", &Mapping::failure, nb::arg().none())
      .def("evaluate",
           [](const Mapping &mapping, const Grid &grid, const Integers &shape,
              int64_t itemBytes, int64_t pageBytes) {
             return mapping.use<Evaluation>(dagplanEvaluate,
                                            mapping.handle.get(), grid.get(),
                                            view(shape), itemBytes, pageBytes);
           })
      // The place is made for each use, so that it never outlasts the mapping.
      .def("check",
           [](const Mapping &mapping, const Grid &grid) {
             make<Place>(dagplanPlaceComposite, grid.get(),
                         mapping.handle.get());
           })
      .def("allocate",
           [](const Mapping &mapping, const Grid &grid, const Integers &shape,
              int64_t itemBytes, int64_t pageBytes) {
             auto place = make<Place>(dagplanPlaceComposite, grid.get(),
                                      mapping.handle.get());
             return mapping.use<Memory>(dagplanPlaceAllocate, place->get(),
                                        view(shape), itemBytes, pageBytes);
           });
}

void bindMemory(nb::module_ &module) {
  using Bytes =
      nb::ndarray<const uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
  using WritableBytes =
      nb::ndarray<uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
  nb::class_<Place>(module, "OrdinaryPlace")
      .def_static("of",
                  [](int64_t place) {
                    return make<Place>(dagplanPlaceOrdinary, place);
                  })
      .def("allocate",
           [](const Place &place, const Integers &shape, int64_t itemBytes) {
             return make<Memory>(dagplanPlaceAllocate, place.get(), view(shape),
                                 itemBytes, 0);
           });
  nb::class_<Memory>(module, "Memory")
      .def("pointer",
           [](const Memory &memory) {
             return std::bit_cast<uintptr_t>(
                 dagplanMemoryPointer(memory.get()));
           })
      .def("write",
           [](const Memory &memory, int64_t offset, const Bytes &from) {
             check(dagplanMemoryWrite(memory.get(), offset, from.data(),
                                      from.size()));
           })
      .def("read",
           [](const Memory &memory, int64_t offset, const WritableBytes &to) {
             check(
                 dagplanMemoryRead(memory.get(), offset, to.data(), to.size()));
           })
      .def("free", [](const Memory &memory) {
        check(dagplanMemoryFree(memory.get()));
      });
}

} // namespace

void bindPlacement(nb::module_ &module) {
  bindPartition(module);
  nb::class_<Grid>(module, "Grid")
      .def_static("of", [](const Integers &shape, const Integers &places) {
        return make<Grid>(dagplanGridCreate, view(shape), view(places));
      });
  nb::class_<Evaluation>(module, "Evaluation")
      .def("describe", describeEvaluation)
      .def("moved_bytes", [](const Evaluation &from, const Evaluation &to) {
        return queryInteger(dagplanEvaluationMovedBytes, from.get(), to.get());
      });
  bindMapping(module);
  bindMemory(module);
}

} // namespace dagplan::python
