// Which GPU owns each element and each page of a tensor, and memory that lies
// so behind one pointer. It is part of libdagplan-runtime. Core.h has the
// conventions, and docs/reference/placement-library.md the causes with which
// messages start.
//
// Shapes and grids are in C order. A handle keeps its own copy of all that it
// was made from.

#ifndef DAGPLAN_C_PLACEMENT_H
#define DAGPLAN_C_PLACEMENT_H

#include "dagplan-c/Core.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A shape, an index or a list of places.
typedef struct DagplanIntegers {
  const int64_t *values;
  size_t count;
} DagplanIntegers;

#define DAGPLAN_NO_AXIS (-1)

typedef struct DagplanLeaf {
  int64_t extent, stride;
  /// A grid axis in the place mode, and DAGPLAN_NO_AXIS in the local mode.
  int64_t axis;
} DagplanLeaf;

/// The last leaf is the fastest.
typedef struct DagplanMode {
  const DagplanLeaf *leaves;
  size_t count;
} DagplanMode;

typedef struct DagplanPartition DagplanPartition;

/// From a spec such as "blocked(0),whole,block_cyclic(1,4)".
DagplanStatus *dagplanPartitionFromSpec(DagplanIntegers shape,
                                        DagplanIntegers grid, const char *spec,
                                        DagplanPartition **out);
DagplanStatus *
dagplanPartitionFromLeaves(DagplanIntegers shape, DagplanIntegers paddedShape,
                           DagplanIntegers grid, DagplanMode placeMode,
                           DagplanMode localMode, DagplanPartition **out);
void dagplanPartitionDestroy(DagplanPartition *partition);

/// Its lists last as long as the partition.
typedef struct DagplanPartitionInfo {
  DagplanIntegers shape, paddedShape, grid;
  DagplanMode placeMode, localMode;
} DagplanPartitionInfo;

DagplanStatus *dagplanPartitionDescribe(const DagplanPartition *partition,
                                        DagplanPartitionInfo *info);
/// Of a grid position's first element, in elements of the padded tensor.
DagplanStatus *dagplanPartitionOffset(const DagplanPartition *partition,
                                      int64_t position, int64_t *offset);
DagplanStatus *dagplanPartitionOwner(const DagplanPartition *partition,
                                     DagplanIntegers index, int64_t *position);

/// A rule that gives each element its grid position.
typedef struct DagplanMapping DagplanMapping;

/// Writes one coordinate for each axis of `grid`, and returns 0. Any other
/// result ends the evaluation with a failure.
typedef int (*DagplanOwnerFunction)(const int64_t *index, const int64_t *shape,
                                    size_t rank, const int64_t *grid,
                                    size_t gridRank, int64_t *coordinates,
                                    void *context);

/// It serves the partition's own shape and grid only.
DagplanStatus *dagplanMappingFromPartition(const DagplanPartition *partition,
                                           DagplanMapping **out);
/// The function is called once for each element. `context` must outlast the
/// mapping and the places that are made from it.
DagplanStatus *dagplanMappingFromFunction(DagplanOwnerFunction function,
                                          void *context, DagplanMapping **out);
/// One block of a dimension for each position of a grid of one axis.
DagplanStatus *dagplanMappingBlocked(int64_t dimension, DagplanMapping **out);
/// Each index modulo its grid extent; the last dimension has the last axis.
DagplanStatus *dagplanMappingCyclic(DagplanMapping **out);
void dagplanMappingDestroy(DagplanMapping *mapping);

/// An ordinary place is the ordinal of a GPU, or this.
#define DAGPLAN_HOST (-1)

typedef struct DagplanGrid DagplanGrid;

/// `places` has one for each position. They may repeat, and need not be
/// present.
DagplanStatus *dagplanGridCreate(DagplanIntegers shape, DagplanIntegers places,
                                 DagplanGrid **out);
void dagplanGridDestroy(DagplanGrid *grid);

/// Where the pages of one tensor would go.
typedef struct DagplanEvaluation DagplanEvaluation;

typedef struct DagplanPageRun {
  int64_t firstPage, pages, position;
} DagplanPageRun;

/// Its lists last as long as the evaluation.
typedef struct DagplanEvaluationInfo {
  int64_t totalBytes, pageBytes, pages, reservedBytes, allocations;
  /// The payload whose owner won its page, and that over `totalBytes`.
  int64_t localBytes;
  double accuracy;
  /// The bytes of the fullest position over the mean.
  double imbalance;
  /// The distinct places in rising order, and the bytes of each.
  DagplanIntegers places, bytesPerPlace;
  /// All `allocations` runs, up to 2^20.
  const DagplanPageRun *runs;
  size_t runCount;
} DagplanEvaluationInfo;

/// Allocates nothing. A `pageBytes` of 0 is the granularity of the grid's GPUs,
/// or 2 MiB if none is present.
DagplanStatus *dagplanEvaluate(const DagplanMapping *mapping,
                               const DagplanGrid *grid, DagplanIntegers shape,
                               int64_t itemBytes, int64_t pageBytes,
                               DagplanEvaluation **out);
void dagplanEvaluationDestroy(DagplanEvaluation *evaluation);
DagplanStatus *dagplanEvaluationDescribe(const DagplanEvaluation *evaluation,
                                         DagplanEvaluationInfo *info);
/// `bytes` has room for `positions` numbers, which is the size of the grid.
DagplanStatus *
dagplanEvaluationBytesPerPosition(const DagplanEvaluation *evaluation,
                                  int64_t *bytes, size_t positions);
/// The payload whose position differs in two evaluations of one tensor.
DagplanStatus *dagplanEvaluationMovedBytes(const DagplanEvaluation *from,
                                           const DagplanEvaluation *to,
                                           int64_t *bytes);

/// Somewhere to allocate.
typedef struct DagplanPlace DagplanPlace;

DagplanStatus *dagplanPlaceOrdinary(int64_t place, DagplanPlace **out);
DagplanStatus *dagplanPlaceComposite(const DagplanGrid *grid,
                                     const DagplanMapping *mapping,
                                     DagplanPlace **out);
void dagplanPlaceDestroy(DagplanPlace *place);

/// Memory behind one pointer. It is not zeroed.
typedef struct DagplanMemory DagplanMemory;

/// A composite place uses the very runs of `dagplanEvaluate`, and lets each GPU
/// read and write the pages that it has a peer link to. An ordinary place
/// ignores `pageBytes`. A failure leaves nothing allocated.
DagplanStatus *dagplanPlaceAllocate(const DagplanPlace *place,
                                    DagplanIntegers shape, int64_t itemBytes,
                                    int64_t pageBytes, DagplanMemory **out);
/// Only on an ordinary place.
DagplanStatus *dagplanPlaceAllocateBytes(const DagplanPlace *place,
                                         int64_t bytes, DagplanMemory **out);

/// Null for memory that is null or freed.
void *dagplanMemoryPointer(const DagplanMemory *memory);
/// These copy from and to the host, and have finished when they return.
DagplanStatus *dagplanMemoryWrite(DagplanMemory *memory, int64_t offset,
                                  const void *from, size_t bytes);
DagplanStatus *dagplanMemoryRead(DagplanMemory *memory, int64_t offset,
                                 void *to, size_t bytes);
/// Waits for the GPUs' work and frees the memory. Destroying the handle does so
/// too, but cannot report a fault of the driver.
DagplanStatus *dagplanMemoryFree(DagplanMemory *memory);
void dagplanMemoryDestroy(DagplanMemory *memory);

#ifdef __cplusplus
}
#endif

#endif
