// Spreads one range of addresses over the memory of several GPUs, with CUDA's
// virtual memory management.

#pragma once

#include "dagplan/Format/Device.h"
#include "dagplan/Runtime/Cuda/Gpu.h"

#include <span>

namespace dagplan::cuda {

/// The least page size that all of these GPUs can map. Throws an Error if one
/// lacks virtual memory management.
int64_t granularityOf(std::span<const Device> gpus);

/// Whether a page is open to the GPUs that were given, or to all GPUs. In both
/// cases a GPU needs a peer link to the page's owner.
enum class Readers : uint8_t { OwnGpus, AllGpus };

/// Pages on several GPUs behind one address. They are not zeroed.
class PagedMemory {
public:
  /// `gpus` has the GPU of each grid position, and must outlive this. `runs`
  /// cover the pages from 0 on, in order; with no pages the address is 0.
  /// `purpose` names the memory in an Error, which leaves nothing allocated.
  PagedMemory(std::span<const Gpu *const> gpus,
              std::span<const format::PageRun> runs, int64_t pageBytes,
              std::string_view purpose, Readers readers = Readers::OwnGpus);
  PagedMemory(const PagedMemory &) = delete;
  ~PagedMemory() { undo(); }

  DevicePointer address() const { return base; }
  int64_t bytes() const { return reservedBytes; }

  /// Waits for the GPUs and frees all, as the destructor does, and then throws
  /// an Error for the first call that failed.
  void free();

private:
  struct Piece {
    PhysicalHandle handle;
    DevicePointer address;
    int64_t bytes;
    bool isMapped = false;
  };
  struct Fault {
    const char *call = nullptr;
    Status status = Status::Success;
  };

  void mapRun(const Gpu &owner, const format::PageRun &run, int64_t pageBytes,
              std::string_view purpose);
  Fault undo() noexcept;

  /// The distinct GPUs among those given.
  std::vector<const Gpu *> users;
  std::vector<Piece> pieces;
  DevicePointer base = 0;
  int64_t reservedBytes = 0;
};

} // namespace dagplan::cuda
