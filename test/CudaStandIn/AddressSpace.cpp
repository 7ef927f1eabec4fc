// Hands out simulated addresses, and checks each access against its allocation
// and its rights.

#include "AddressSpace.h"
#include "SimulatedMachine.h"

#include "dagplan/Support/Fail.h"

#include <algorithm>

using dagplan::fail;

namespace standin {

constexpr std::align_val_t allocationAlignment{256};

static std::byte *takeBytes(int device, size_t bytes) {
  uint64_t used = device == host ? 0 : machine().devices[device].usedBytes;
  require(bytes <= machine().settings.memoryBytes - used || device == host,
          Code::OutOfMemory);
  auto *memory = new (allocationAlignment, std::nothrow) std::byte[bytes];
  require(memory, Code::OutOfMemory);
  std::fill_n(memory, bytes, poison);
  if (device != host)
    machine().devices[device].usedBytes += bytes;
  return memory;
}

Storage::Storage(int device, size_t bytes)
    : device(device), size(bytes), bytes(takeBytes(device, bytes)) {}

Storage::~Storage() {
  if (device != host)
    machine().devices[device].usedBytes -= size;
  operator delete[](bytes, allocationAlignment);
}

uint64_t AddressSpace::reserve(size_t bytes, size_t alignment) {
  // Leave a large gap, so that no stray access hits a neighbour, and align no
  // better than promised, so that nothing can rely on more.
  constexpr uint64_t gap = 1ULL << 32;
  uint64_t address = (next / gap + 2) * gap + alignment;
  next = address + bytes;
  return address;
}

uint64_t AddressSpace::allocate(Mapping::Kind kind, int device, size_t bytes,
                                bool isWritable) {
  bool isPinned = kind == Mapping::Pinned;
  auto storage = std::make_shared<Storage>(isPinned ? host : device, bytes);
  uint64_t address = isPinned ? reinterpret_cast<uint64_t>(storage->bytes)
                              : reserve(bytes, size_t(allocationAlignment));
  uint32_t users = isPinned ? ~0U : 1U << device;
  mappings[address] = {kind, storage, device, users, isWritable ? users : 0};
  return address;
}

AddressSpace::Entry *AddressSpace::find(uint64_t address) {
  auto after = mappings.upper_bound(address);
  if (after == mappings.begin())
    return nullptr;
  Entry &entry = *--after;
  return address - entry.first < entry.second.storage->size ? &entry : nullptr;
}

bool AddressSpace::isPageable(uint64_t address) {
  return address && address < firstDeviceAddress && !find(address);
}

Region AddressSpace::regionForKernel(uint64_t address, int device) {
  Entry *entry = find(address);
  if (!entry)
    fail("address ", address, " is outside all live allocations");
  const auto &[begin, mapping] = *entry;
  if (!(mapping.readers >> device & 1))
    fail("device ", device, " has no access to this memory of device ",
         mapping.storage->device);
  return {begin, begin + mapping.storage->size, mapping.storage->bytes,
          bool(mapping.writers >> device & 1)};
}

Region AddressSpace::regionForCopy(uint64_t address, int device) {
  if (isPageable(address))
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return {address, UINT64_MAX, reinterpret_cast<std::byte *>(address), true};
  Entry *entry = find(address);
  if (entry && !(entry->second.readers >> device & 1))
    device = entry->second.device;
  return regionForKernel(address, device);
}

} // namespace standin
