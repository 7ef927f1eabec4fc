// The driver's calls that allocate memory, and those of virtual memory
// management.

#include "Calls.h"

#include <algorithm>

namespace standin::calls {
namespace {

struct Physical : Object {
  const char *kind() const override { return "physical memory"; }

  std::shared_ptr<Storage> storage;
};

void release(uint64_t address, Mapping::Kind kind) {
  machine().current();
  auto &mappings = machine().addresses.mappings;
  auto entry = mappings.find(address);
  require(entry != mappings.end() && entry->second.kind == kind,
          Code::InvalidValue, "not the start of such an allocation");
  // The driver does not promise to wait for work that still uses the memory.
  mappings.erase(entry);
}

int deviceOf(const AllocationProperties &properties) {
  require(machine().settings.hasVirtualMemory, Code::NotSupported,
          "the device has no virtual memory management");
  require(properties.type == 1 && properties.location.type == 1,
          Code::InvalidValue, "not pinned memory on a device");
  machine().requireDevice(properties.location.id);
  return properties.location.id;
}

void requireWholePages(uint64_t bytes) {
  require(bytes > 0 && bytes % machine().settings.pageBytes == 0,
          Code::InvalidValue, "not a multiple of the granularity");
}

/// The starts of the mappings that make up exactly this range.
std::vector<uint64_t> wholeMappings(uint64_t address, size_t bytes) {
  auto &mappings = machine().addresses.mappings;
  std::vector<uint64_t> starts;
  for (uint64_t end = address + bytes; address != end || starts.empty();) {
    auto entry = mappings.find(address);
    require(entry != mappings.end() && entry->second.kind == Mapping::Virtual &&
                entry->second.storage->size <= end - address,
            Code::InvalidValue, "the range is not made of whole mappings");
    starts.push_back(address);
    address += entry->second.storage->size;
  }
  return starts;
}

bool isUnmapped(uint64_t address, size_t bytes) {
  AddressSpace &addresses = machine().addresses;
  return !addresses.find(address) &&
         addresses.mappings.lower_bound(address) ==
             addresses.mappings.lower_bound(address + bytes);
}

} // namespace

void memGetInfo(size_t *available, size_t *total) {
  *total = machine().settings.memoryBytes;
  *available = *total - machine().devices[machine().current()].usedBytes;
}

void memAlloc(DevicePointer *address, size_t bytes) {
  require(bytes > 0, Code::InvalidValue, "no bytes");
  *address = machine().addresses.allocate(Mapping::Allocation,
                                          machine().current(), bytes);
}

void memFree(DevicePointer address) { release(address, Mapping::Allocation); }

void memHostAlloc(void **pointer, size_t bytes, unsigned flags) {
  require(bytes > 0 && flags < 8, Code::InvalidValue, "no bytes, or bad flags");
  *pointer = std::bit_cast<void *>(machine().addresses.allocate(
      Mapping::Pinned, machine().current(), bytes));
}

void memFreeHost(void *pointer) {
  release(std::bit_cast<uint64_t>(pointer), Mapping::Pinned);
}

void memGetAllocationGranularity(size_t *bytes,
                                 const AllocationProperties *properties,
                                 Granularity) {
  deviceOf(*properties);
  *bytes = machine().settings.pageBytes;
}

void memAddressReserve(DevicePointer *address, size_t bytes, size_t alignment,
                       DevicePointer, unsigned long long flags) {
  requireWholePages(bytes);
  require(flags == 0 && std::popcount(alignment) <= 1, Code::InvalidValue,
          "bad flags or alignment");
  AddressSpace &addresses = machine().addresses;
  *address = addresses.reserve(
      bytes, std::max<size_t>(alignment, machine().settings.pageBytes));
  addresses.reservations[*address] = bytes;
}

void memAddressFree(DevicePointer address, size_t bytes) {
  auto &reservations = machine().addresses.reservations;
  require(reservations.contains(address) && reservations[address] == bytes,
          Code::InvalidValue, "not a whole reservation");
  require(isUnmapped(address, bytes), Code::InvalidValue,
          "some of the range is still mapped");
  reservations.erase(address);
}

void memCreate(PhysicalHandle *handle, size_t bytes,
               const AllocationProperties *properties,
               unsigned long long flags) {
  requireWholePages(bytes);
  require(flags == 0, Code::InvalidValue, "the flags must be 0");
  auto physical = std::make_shared<Physical>();
  physical->storage = std::make_shared<Storage>(deviceOf(*properties), bytes);
  *handle = machine().add<PhysicalHandle>(physical, host);
}

void memRelease(PhysicalHandle handle) {
  machine().objects.erase(machine().get<Physical>(handle)->id);
}

void memMap(DevicePointer address, size_t bytes, size_t offset,
            PhysicalHandle handle, unsigned long long flags) {
  std::shared_ptr<Storage> storage = machine().get<Physical>(handle)->storage;
  requireWholePages(address);
  require(offset == 0 && flags == 0 && bytes == storage->size,
          Code::NotSupported, "only a whole allocation can be mapped");
  AddressSpace &addresses = machine().addresses;
  require(std::ranges::any_of(addresses.reservations,
                              [&](const auto &reserved) {
                                return address >= reserved.first &&
                                       address + bytes <=
                                           reserved.first + reserved.second;
                              }),
          Code::InvalidValue, "the range is not reserved");
  require(isUnmapped(address, bytes), Code::InvalidValue,
          "some of the range is mapped already");
  addresses.mappings[address] = {Mapping::Virtual, storage, storage->device};
}

void memUnmap(DevicePointer address, size_t bytes) {
  for (uint64_t start : wholeMappings(address, bytes))
    machine().addresses.mappings.erase(start);
}

void memSetAccess(DevicePointer address, size_t bytes,
                  const AccessDescription *descriptions, size_t count) {
  for (uint64_t start : wholeMappings(address, bytes)) {
    Mapping &mapping = machine().addresses.mappings[start];
    for (auto [location, flags] : std::span(descriptions, count)) {
      machine().requireDevice(location.id);
      require(location.id == mapping.device ||
                  machine().areLinked(location.id, mapping.device),
              Code::InvalidDevice, "the device has no link to the owner");
      uint32_t bit = 1U << location.id;
      mapping.readers = (mapping.readers & ~bit) | (flags & 1 ? bit : 0);
      mapping.writers = (mapping.writers & ~bit) | (flags == 3 ? bit : 0);
    }
  }
}

} // namespace standin::calls
