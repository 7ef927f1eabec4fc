// Implements the partitions, mappings and evaluations of dagplan-c/Placement.h.

#include "PlacementHandles.h"

#include "dagplan/Format/Placement/Errors.h"

#include <algorithm>

using namespace dagplan::capi;
using namespace dagplan::placement;

static_assert(DAGPLAN_NO_AXIS == Leaf::noAxis && DAGPLAN_HOST == hostPlace);

namespace {

std::vector<Leaf> toLeaves(DagplanMode mode, std::string_view name) {
  std::vector<Leaf> leaves;
  for (auto [extent, stride, axis] : toSpan(mode.leaves, mode.count, name))
    leaves.push_back({extent, stride, axis});
  return leaves;
}

std::vector<DagplanLeaf> fromLeaves(std::span<const Leaf> mode) {
  std::vector<DagplanLeaf> leaves;
  for (auto [extent, stride, axis] : mode)
    leaves.push_back({extent, stride, axis});
  return leaves;
}

DagplanIntegers fromExtents(Extents list) { return {list.data(), list.size()}; }

} // namespace

struct DagplanPartition {
  Partition partition;
  std::vector<DagplanLeaf> placeMode = fromLeaves(partition.placeMode());
  std::vector<DagplanLeaf> localMode = fromLeaves(partition.localMode());
};

struct DagplanEvaluation {
  Evaluation evaluation;
  std::vector<int64_t> places, bytesPerPlace;
  std::vector<DagplanPageRun> runs;
};

DagplanStatus *dagplanPartitionFromSpec(DagplanIntegers shape,
                                        DagplanIntegers grid, const char *spec,
                                        DagplanPartition **out) {
  return createHandle(out, [&] {
    // The shape is checked first, so that one without axes is reported as such
    // and not as an empty spec.
    countElements(toExtents(shape, "shape"));
    return Partition::fromSpec(toExtents(shape, "shape"),
                               toExtents(grid, "grid"),
                               parseSpec(&required(spec, "spec")));
  });
}

DagplanStatus *
dagplanPartitionFromLeaves(DagplanIntegers shape, DagplanIntegers paddedShape,
                           DagplanIntegers grid, DagplanMode placeMode,
                           DagplanMode localMode, DagplanPartition **out) {
  return createHandle(out, [&] {
    return Partition::fromLeaves(
        toExtents(shape, "shape"), toExtents(paddedShape, "paddedShape"),
        toExtents(grid, "grid"), toLeaves(placeMode, "placeMode"),
        toLeaves(localMode, "localMode"));
  });
}

void dagplanPartitionDestroy(DagplanPartition *partition) { delete partition; }

DagplanStatus *dagplanPartitionDescribe(const DagplanPartition *partition,
                                        DagplanPartitionInfo *info) {
  return guarded([&] {
    const auto &[own, placeMode, localMode] = required(partition, "partition");
    required(info, "info") = {fromExtents(own.shape()),
                              fromExtents(own.paddedShape()),
                              fromExtents(own.grid()),
                              {placeMode.data(), placeMode.size()},
                              {localMode.data(), localMode.size()}};
  });
}

DagplanStatus *dagplanPartitionOffset(const DagplanPartition *partition,
                                      int64_t position, int64_t *offset) {
  return guarded([&] {
    required(offset, "offset") =
        required(partition, "partition").partition.offset(position);
  });
}

DagplanStatus *dagplanPartitionOwner(const DagplanPartition *partition,
                                     DagplanIntegers index, int64_t *position) {
  return guarded([&] {
    required(position, "position") =
        required(partition, "partition")
            .partition.owner(toExtents(index, "index"));
  });
}

DagplanStatus *dagplanMappingFromPartition(const DagplanPartition *partition,
                                           DagplanMapping **out) {
  return createHandle(
      out, [&] { return Mapping(required(partition, "partition").partition); });
}

DagplanStatus *dagplanMappingFromFunction(DagplanOwnerFunction function,
                                          void *context, DagplanMapping **out) {
  return createHandle(out, [&] {
    required(function, "function");
    return Mapping([=](Extents index, Extents shape, Extents grid,
                       std::span<int64_t> coordinates) {
      if (int result =
              function(index.data(), shape.data(), shape.size(), grid.data(),
                       grid.size(), coordinates.data(), context))
        refuse("callback failed", "it returned ", result, " for the index ",
               dagplan::describeShape(index));
    });
  });
}

DagplanStatus *dagplanMappingBlocked(int64_t dimension, DagplanMapping **out) {
  return createHandle(out, [&] { return Mapping::blocked(dimension); });
}

DagplanStatus *dagplanMappingCyclic(DagplanMapping **out) {
  return createHandle(out, Mapping::cyclic);
}

void dagplanMappingDestroy(DagplanMapping *mapping) { delete mapping; }

DagplanStatus *dagplanEvaluate(const DagplanMapping *mapping,
                               const DagplanGrid *grid, DagplanIntegers shape,
                               int64_t itemBytes, int64_t pageBytes,
                               DagplanEvaluation **out) {
  return createHandle(out, [&] {
    DagplanEvaluation result{
        required(grid, "grid")
            .grid.evaluate(required(mapping, "mapping").mapping,
                           toExtents(shape, "shape"), itemBytes, pageBytes)};
    for (auto [place, bytes] : grid->grid.bytesPerPlace(result.evaluation)) {
      result.places.push_back(place);
      result.bytesPerPlace.push_back(bytes);
    }
    for (auto [first, count, position] : result.evaluation.runs)
      result.runs.push_back({first, count, position});
    return result;
  });
}

void dagplanEvaluationDestroy(DagplanEvaluation *evaluation) {
  delete evaluation;
}

DagplanStatus *dagplanEvaluationDescribe(const DagplanEvaluation *evaluation,
                                         DagplanEvaluationInfo *info) {
  return guarded([&] {
    const auto &[own, places, bytesPerPlace, runs] =
        required(evaluation, "evaluation");
    required(info, "info") = {own.totalBytes,      own.pageBytes,
                              own.pages,           own.reservedBytes(),
                              own.allocations,     own.localBytes,
                              own.accuracy(),      own.imbalance(),
                              fromExtents(places), fromExtents(bytesPerPlace),
                              runs.data(),         runs.size()};
  });
}

DagplanStatus *
dagplanEvaluationBytesPerPosition(const DagplanEvaluation *evaluation,
                                  int64_t *bytes, size_t positions) {
  return guarded([&] {
    Extents own =
        required(evaluation, "evaluation").evaluation.bytesPerPosition;
    if (positions != own.size())
      refuse("mismatch", "the grid has ", own.size(), " positions, not ",
             positions);
    std::ranges::copy(own, &required(bytes, "bytes"));
  });
}

DagplanStatus *dagplanEvaluationMovedBytes(const DagplanEvaluation *from,
                                           const DagplanEvaluation *to,
                                           int64_t *bytes) {
  return guarded([&] {
    required(bytes, "bytes") = priceMove(required(from, "from").evaluation,
                                         required(to, "to").evaluation)
                                   .bytes;
  });
}
