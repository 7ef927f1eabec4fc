// Owning wrappers for CUDA contexts, memory, modules, streams and events.
// Failures throw Error, except during release, where they would hide the first
// failure.

#pragma once

#include "dagplan/Runtime/Cuda/Driver.h"

#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace dagplan::cuda {

int countGpus();

/// A GPU whose properties can be queried. It holds no context, since a context
/// takes time and memory, and a GPU in exclusive use refuses one.
class Device {
public:
  explicit Device(int ordinal);

  int ordinal() const { return number; }
  DeviceHandle handle() const { return device; }

  int attribute(DeviceAttribute which) const;
  /// Returns the compute capability, such as 90 for sm_90.
  int capability() const;
  /// Whether its kernels can use the memory of `peer`, which may be itself.
  bool reaches(const Device &peer) const;
  std::string name() const;
  /// Returns a name for messages, such as "GPU 0 (NVIDIA H100)".
  std::string describe() const;

private:
  int number;
  DeviceHandle device = 0;
};

/// Keeps the primary context of a GPU alive, which other libraries in the
/// process share. It must outlive all that is made on it.
class Gpu : public Device {
public:
  explicit Gpu(int ordinal);
  Gpu(const Gpu &) = delete;
  ~Gpu();

  ContextHandle context() const { return primary; }

  /// Throws the Error for an allocation of `bytes` that did not fit.
  [[noreturn]] void failForMemory(int64_t bytes,
                                  std::string_view purpose) const;

private:
  ContextHandle primary = nullptr;
};

/// Makes a GPU this thread's current one, and then restores the one before.
class Current {
public:
  explicit Current(const Gpu &gpu);
  Current(const Current &) = delete;
  ~Current();
};

/// A wait for a whole context would spoil another thread's capture of a graph,
/// so both hold this lock.
std::mutex &captureMutex();

/// Releases a handle with its GPU current.
struct Release {
  void operator()(void *pinned) const;
  void operator()(ModuleHandle module) const;
  void operator()(StreamHandle stream) const;
  void operator()(EventHandle event) const;
  void operator()(GraphHandle graph) const;
  void operator()(ExecutableHandle executable) const;
  void operator()(struct OpaqueMemory *memory) const;

  const Gpu *gpu = nullptr;
};

using Module = std::unique_ptr<OpaqueModule, Release>;
using Stream = std::unique_ptr<OpaqueStream, Release>;
using Event = std::unique_ptr<OpaqueEvent, Release>;
using Graph = std::unique_ptr<OpaqueGraph, Release>;
using Executable = std::unique_ptr<OpaqueExecutable, Release>;
using DeviceMemory = std::unique_ptr<OpaqueMemory, Release>;
/// Host memory that all GPUs can access, at the same address as the host.
using PinnedMemory = std::unique_ptr<char, Release>;

inline DevicePointer addressOf(const void *pointer) {
  return reinterpret_cast<DevicePointer>(pointer);
}

/// The memory is not zeroed. `bytes` must be positive, and `purpose` names the
/// memory in the Error thrown if there is not enough.
DeviceMemory allocate(const Gpu &gpu, int64_t bytes, std::string_view purpose);
PinnedMemory allocatePinned(const Gpu &gpu, int64_t bytes,
                            std::string_view purpose);

/// Loads PTX text or a cubin. An Error includes the log of the driver's
/// compiler.
Module loadModule(const Gpu &gpu, const std::string &image);
FunctionHandle findFunction(const Gpu &gpu, const Module &module,
                            const std::string &name);
Stream makeStream(const Gpu &gpu, unsigned flags = streamNonBlocking);
/// Waits for a stream before a release, and so ignores any failure.
void finishQuietly(const Gpu &gpu, StreamHandle stream);
Event makeEvent(const Gpu &gpu, unsigned flags = eventDisableTiming);
/// Whether the work before an event is still to finish. Failed work is not.
bool isPending(const Gpu &gpu, EventHandle event);

} // namespace dagplan::cuda
