// Declares functions that say which GPU owns each element and each page of a
// tensor, and that allocate it on those GPUs behind one pointer. It is part of
// libdagplan-runtime. Core.h has the conventions, and
// docs/reference/placement-library.md lists the causes with which error
// messages start.
//
// Shapes and grids are in C order. A position is the row-major index of a point
// of the grid, and a place is the GPU or host that serves a position. A handle
// keeps its own copy of all that it was made from.

#ifndef DAGPLAN_C_PLACEMENT_H
#define DAGPLAN_C_PLACEMENT_H

#include "dagplan-c/Core.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Holds a shape, an index or a list of places.
typedef struct DagplanIntegers {
  const int64_t *values;
  size_t count;
} DagplanIntegers;

#define DAGPLAN_NO_AXIS (-1)

/// A leaf is one digit of an index into the padded tensor, with its stride in
/// elements.
typedef struct DagplanLeaf {
  int64_t extent, stride;
  /// This is a grid axis in the place mode, and DAGPLAN_NO_AXIS in the local
  /// mode.
  int64_t axis;
} DagplanLeaf;

/// The leaves of the place mode select a grid position, and those of the local
/// mode count that position's elements. The last leaf varies fastest.
typedef struct DagplanMode {
  const DagplanLeaf *leaves;
  size_t count;
} DagplanMode;

/// A partition divides a tensor of one shape among the positions of a grid.
typedef struct DagplanPartition DagplanPartition;

/// The spec has an entry for each dimension of the tensor, as in
/// "blocked(0),whole,block_cyclic(1,4)".
DagplanStatus *dagplanPartitionFromSpec(DagplanIntegers shape,
                                        DagplanIntegers grid, const char *spec,
                                        DagplanPartition **out);
/// The leaves of the two modes must cover `paddedShape` exactly once.
DagplanStatus *
dagplanPartitionFromLeaves(DagplanIntegers shape, DagplanIntegers paddedShape,
                           DagplanIntegers grid, DagplanMode placeMode,
                           DagplanMode localMode, DagplanPartition **out);
void dagplanPartitionDestroy(DagplanPartition *partition);

/// The lists last as long as the partition.
typedef struct DagplanPartitionInfo {
  DagplanIntegers shape, paddedShape, grid;
  DagplanMode placeMode, localMode;
} DagplanPartitionInfo;

DagplanStatus *dagplanPartitionDescribe(const DagplanPartition *partition,
                                        DagplanPartitionInfo *info);
/// Gives the offset of a position's first element, in elements of the padded
/// tensor.
DagplanStatus *dagplanPartitionOffset(const DagplanPartition *partition,
                                      int64_t position, int64_t *offset);
/// Gives the position that owns the element at `index`.
DagplanStatus *dagplanPartitionOwner(const DagplanPartition *partition,
                                     DagplanIntegers index, int64_t *position);

/// A mapping is a rule that gives each element its grid position.
typedef struct DagplanMapping DagplanMapping;

/// An owner function gets an element's `index` and the tensor's `shape`, which
/// have `rank` entries. It writes one coordinate for each of the `gridRank`
/// axes of `grid`, and returns 0. Any other result makes the evaluation fail.
typedef int (*DagplanOwnerFunction)(const int64_t *index, const int64_t *shape,
                                    size_t rank, const int64_t *grid,
                                    size_t gridRank, int64_t *coordinates,
                                    void *context);

/// The mapping applies only to the partition's own shape and grid.
DagplanStatus *dagplanMappingFromPartition(const DagplanPartition *partition,
                                           DagplanMapping **out);
/// The function is called once for each element. `context` must outlast the
/// mapping and the places that are made from it.
DagplanStatus *dagplanMappingFromFunction(DagplanOwnerFunction function,
                                          void *context, DagplanMapping **out);
/// Gives each position of a grid with one axis one block of `dimension`.
DagplanStatus *dagplanMappingBlocked(int64_t dimension, DagplanMapping **out);
/// Takes each index modulo the extent of its grid axis. The last dimension goes
/// with the last axis.
DagplanStatus *dagplanMappingCyclic(DagplanMapping **out);
void dagplanMappingDestroy(DagplanMapping *mapping);

/// An ordinary place is the ordinal of a GPU, or this value for the host.
#define DAGPLAN_HOST (-1)

typedef struct DagplanGrid DagplanGrid;

/// `places` has an entry for each position. A place may be repeated, and its
/// GPU need not be present.
DagplanStatus *dagplanGridCreate(DagplanIntegers shape, DagplanIntegers places,
                                 DagplanGrid **out);
void dagplanGridDestroy(DagplanGrid *grid);

/// An evaluation says where the pages of one tensor would go. Each page goes to
/// the position that owns most of its bytes.
typedef struct DagplanEvaluation DagplanEvaluation;

/// A page run is a stretch of consecutive pages at one position.
typedef struct DagplanPageRun {
  int64_t firstPage, pages, position;
} DagplanPageRun;

/// The lists last as long as the evaluation.
typedef struct DagplanEvaluationInfo {
  int64_t totalBytes, pageBytes, pages, reservedBytes, allocations;
  /// These count the bytes that lie at their owner's position, and give their
  /// fraction of `totalBytes`.
  int64_t localBytes;
  double accuracy;
  /// This divides the bytes of the fullest position by the mean.
  double imbalance;
  /// These list the distinct places in rising order, and the bytes of each.
  DagplanIntegers places, bytesPerPlace;
  /// Each run is one of the `allocations`. At most 2^20 are listed.
  const DagplanPageRun *runs;
  size_t runCount;
} DagplanEvaluationInfo;

/// Evaluates a mapping without allocating the tensor. A `pageBytes` of 0 means
/// the granularity of the grid's GPUs, or 2 MiB if none is present.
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
/// Counts the bytes whose position differs in two evaluations of one tensor.
DagplanStatus *dagplanEvaluationMovedBytes(const DagplanEvaluation *from,
                                           const DagplanEvaluation *to,
                                           int64_t *bytes);

/// Memory is allocated on a place. An ordinary place is one GPU or the host,
/// and a composite place is a grid with a mapping.
typedef struct DagplanPlace DagplanPlace;

DagplanStatus *dagplanPlaceOrdinary(int64_t place, DagplanPlace **out);
DagplanStatus *dagplanPlaceComposite(const DagplanGrid *grid,
                                     const DagplanMapping *mapping,
                                     DagplanPlace **out);
void dagplanPlaceDestroy(DagplanPlace *place);

/// Owns an allocation behind one pointer. The memory is not zeroed.
typedef struct DagplanMemory DagplanMemory;

/// A composite place allocates exactly the runs that `dagplanEvaluate` gives,
/// and lets each GPU read and write the pages that it has a peer link to. An
/// ordinary place ignores `pageBytes`. A failure leaves nothing allocated.
DagplanStatus *dagplanPlaceAllocate(const DagplanPlace *place,
                                    DagplanIntegers shape, int64_t itemBytes,
                                    int64_t pageBytes, DagplanMemory **out);
/// This fails on a composite place, which needs a shape.
DagplanStatus *dagplanPlaceAllocateBytes(const DagplanPlace *place,
                                         int64_t bytes, DagplanMemory **out);

/// Returns null if `memory` is null or has been freed.
void *dagplanMemoryPointer(const DagplanMemory *memory);
/// These copy from and to the host, and have finished when they return.
DagplanStatus *dagplanMemoryWrite(DagplanMemory *memory, int64_t offset,
                                  const void *from, size_t bytes);
DagplanStatus *dagplanMemoryRead(DagplanMemory *memory, int64_t offset,
                                 void *to, size_t bytes);
/// Waits for the GPUs' work and frees the memory. Destroying the handle does so
/// too, but cannot report an error of the driver.
DagplanStatus *dagplanMemoryFree(DagplanMemory *memory);
void dagplanMemoryDestroy(DagplanMemory *memory);

#ifdef __cplusplus
}
#endif

#endif
