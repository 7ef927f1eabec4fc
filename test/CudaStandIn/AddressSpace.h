// Simulated memory: the addresses that kernels and copies see, and the host
// bytes behind them.

#pragma once

#include "Ptx/Launch.h"

#include <memory>

namespace standin {

constexpr int host = -1;

/// Bytes that start as `poison`, and count against their device's memory.
class Storage {
public:
  Storage(int device, size_t bytes);
  Storage(const Storage &) = delete;
  ~Storage();

  const int device;
  const size_t size;
  std::byte *const bytes;
};

/// Addresses with storage behind them.
struct Mapping {
  enum Kind : uint8_t { Allocation, Pinned, Virtual, Variable };

  Kind kind;
  std::shared_ptr<Storage> storage;
  /// The device whose context owns the mapping.
  int device;
  /// The devices that may read and write it, with one bit for each.
  uint32_t readers, writers;
};

/// The one address space of all devices and of pinned memory. The host cannot
/// use a device's addresses, and they are never given out twice.
class AddressSpace {
public:
  uint64_t reserve(size_t bytes, size_t alignment);
  uint64_t allocate(Mapping::Kind kind, int device, size_t bytes,
                    bool isWritable = true);

  using Entry = std::pair<const uint64_t, Mapping>;
  Entry *find(uint64_t address);
  bool isPageable(uint64_t address);
  /// Returns the region around `address` as a kernel on `device` sees it.
  /// Throws if the kernel may not read it.
  Region regionForKernel(uint64_t address, int device);
  /// Like `regionForKernel`, but a copy can also reach pageable memory, and
  /// peers to which there is no link.
  Region regionForCopy(uint64_t address, int device);

  std::map<uint64_t, Mapping> mappings;
  std::map<uint64_t, size_t> reservations;

private:
  static constexpr uint64_t firstDeviceAddress = 1ULL << 52;
  uint64_t next = firstDeviceAddress;
};

} // namespace standin
