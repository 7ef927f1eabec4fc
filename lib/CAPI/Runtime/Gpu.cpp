// Implements the queues and arrays of dagplan-c/Gpu.h.

#include "dagplan-c/Gpu.h"

#include "Handles.h"
#include "dagplan/Runtime/Core/StartUp.h"
#include "dagplan/Runtime/Cuda/GpuBuffer.h"

#include <bit>

using namespace dagplan;
using namespace dagplan::capi;
using runtime::gpu::BlockKind;
using runtime::gpu::GpuBuffer;
using runtime::gpu::GpuQueue;

struct DagplanGpu {
  std::shared_ptr<GpuQueue> queue;
};

struct DagplanGpuArray : runtime::GpuArray {};

namespace {

DagplanStatus *createGpuArray(DagplanGpuArray **out, auto make) {
  return create(out, [&] { return std::make_unique<DagplanGpuArray>(make()); });
}

std::shared_ptr<GpuBuffer> allocateOn(const DagplanGpu &gpu, int64_t bytes) {
  return std::make_shared<GpuBuffer>(
      gpu.queue, BlockKind{bytes, {gpu.queue->gpu().ordinal()}});
}

runtime::Rank &rankWithInput(DagplanRank *rank, size_t index) {
  elementAt(notNull(rank, "rank")->rank->plan().inputs, index, "input");
  return *rank->rank;
}

} // namespace

DagplanStatus *dagplanGpuCreate(int ordinal, DagplanGpu **out) {
  return create(
      out, [&] { return std::make_unique<DagplanGpu>(GpuQueue::of(ordinal)); });
}

void dagplanGpuDestroy(DagplanGpu *gpu) { delete gpu; }

void *dagplanGpuStream(const DagplanGpu *gpu) {
  return gpu ? gpu->queue->stream() : nullptr;
}

DagplanStatus *dagplanGpuWait(DagplanGpu *gpu) {
  return guarded([&] {
    notNull(gpu, "gpu")->queue->wait();
    gpu->queue->releaseRetired();
  });
}

DagplanStatus *dagplanGpuPoolBytes(DagplanGpu *gpu, size_t *used,
                                   size_t *idle) {
  return guarded([&] {
    std::tie(*notNull(used, "used"), *notNull(idle, "idle")) =
        notNull(gpu, "gpu")->queue->pool().usage();
  });
}

size_t dagplanRankGpuCount(const DagplanRank *rank) {
  size_t count = 0;
  if (rank)
    dagplanStatusDestroy(guarded([&] { count = rank->rank->gpus().size(); }));
  return count;
}

DagplanStatus *dagplanCommunicatorDealGpus(DagplanCommunicator *communicator,
                                           int devices) {
  return guarded([&] {
    if (devices < 0)
      throw InvalidArgument(concat("a rank cannot have ", devices, " devices"));
    runtime::dealGpus(notNull(communicator, "communicator")->peers.get(),
                      devices);
  });
}

DagplanStatus *dagplanGpuArrayCreate(DagplanGpu *gpu, const DagplanArray *array,
                                     DagplanGpuArray **out) {
  return createGpuArray(out, [&] {
    ArrayView view = toView(array);
    auto buffer = allocateOn(*notNull(gpu, "gpu"), std::ssize(view.bytes));
    buffer->upload(view);
    return runtime::GpuArray{view.dtype, view.shape, buffer};
  });
}

DagplanStatus *dagplanGpuArrayBorrow(DagplanGpu *gpu, const DagplanArray *array,
                                     void (*release)(void *context),
                                     void *context, DagplanGpuArray **out) {
  return createGpuArray(out, [&] {
    ArrayView view = toView(array);
    return runtime::GpuArray{
        view.dtype, view.shape,
        std::make_shared<GpuBuffer>(notNull(gpu, "gpu")->queue,
                                    cuda::addressOf(view.bytes.data()),
                                    std::ssize(view.bytes), [=] {
                                      if (release)
                                        release(context);
                                    })};
  });
}

DagplanStatus *dagplanGpuArrayCopy(const DagplanGpuArray *array,
                                   DagplanGpu *gpu, DagplanGpuArray **out) {
  return createGpuArray(out, [&] {
    const GpuBuffer &from = *notNull(array, "array")->buffer;
    auto to = gpu ? allocateOn(*gpu, from.kind.bytes)
                  : std::make_shared<GpuBuffer>(from.queue, from.kind);
    from.copyTo(*to->queue, to->address(), to->outcomes);
    return runtime::GpuArray{array->dtype, array->shape, to};
  });
}

void dagplanGpuArrayDestroy(DagplanGpuArray *array) {
  if (!array)
    return;
  std::shared_ptr<GpuQueue> queue = array->buffer->queue;
  delete array;
  queue->releaseRetired();
}

DagplanStatus *dagplanGpuArrayGetInfo(const DagplanGpuArray *array,
                                      DagplanGpuArrayInfo *out) {
  return guarded([&] {
    const GpuBuffer &buffer = *notNull(array, "array")->buffer;
    *notNull(out, "out") = {{DagplanDType(array->dtype), array->shape.size(),
                             array->shape.data(),
                             std::bit_cast<const void *>(buffer.address())},
                            buffer.kind.gpus.data(),
                            buffer.kind.gpus.size(),
                            buffer.kind.pageBytes};
  });
}

DagplanStatus *dagplanGpuArrayRead(const DagplanGpuArray *array, size_t offset,
                                   void *to, size_t bytes) {
  return guarded([&] {
    const GpuBuffer &buffer = *notNull(array, "array")->buffer;
    if (size_t size = buffer.kind.bytes; offset > size || bytes > size - offset)
      throw InvalidArgument(concat("the array has ", size,
                                   " bytes, too few for ", bytes,
                                   " from offset ", offset));
    buffer.read(
        int64_t(offset),
        {static_cast<char *>(bytes > 0 ? notNull(to, "to") : to), bytes});
  });
}

DagplanStatus *dagplanGpuArrayConfirm(const DagplanGpuArray *array) {
  return guarded([&] {
    const GpuBuffer &buffer = *notNull(array, "array")->buffer;
    buffer.queue->confirm(buffer.outcomes);
  });
}

DagplanStatus *dagplanGpuArrayExport(const DagplanGpuArray *array,
                                     void *stream) {
  return guarded([&] {
    notNull(array, "array")
        ->buffer->exportTo(static_cast<cuda::StreamHandle>(stream));
  });
}

DagplanStatus *dagplanRankPlaceInput(DagplanRank *rank, size_t index,
                                     const DagplanArray *array,
                                     DagplanGpuArray **out) {
  return createGpuArray(out, [&] {
    return rankWithInput(rank, index).placeInput(index, toView(array));
  });
}

DagplanStatus *dagplanRankBindGpuInput(DagplanRank *rank, size_t index,
                                       const DagplanGpuArray *array) {
  return guarded([&] {
    rankWithInput(rank, index).bindGpuInput(index, *notNull(array, "array"));
  });
}

DagplanStatus *dagplanRankGetGpuOutput(DagplanRank *rank, size_t index,
                                       DagplanGpuArray **out) {
  return createGpuArray(out, [&] {
    elementAt(notNull(rank, "rank")->rank->plan().outputs, index, "output");
    return rank->rank->gpuOutput(index);
  });
}

DagplanStatus *dagplanRankReleaseArrays(DagplanRank *rank) {
  return guarded([&] { notNull(rank, "rank")->rank->releaseArrays(); });
}
