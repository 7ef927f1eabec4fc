// Reserves addresses and maps each run of pages to its GPU, undoing all of it
// if any call fails.

#include "dagplan/Runtime/Cuda/PagedMemory.h"

#include "dagplan/Format/Placement/Errors.h"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

namespace dagplan::cuda {
namespace {

using placement::checkedProduct;
using placement::refuse;

AllocationProperties propertiesOn(const Device &gpu) {
  return {.location = {.id = gpu.handle()}};
}

int64_t countPages(std::span<const format::PageRun> runs, int64_t positions) {
  int64_t pages = 0;
  for (const format::PageRun &run : runs) {
    if (run.device < 0 || run.device >= positions)
      refuse("out of range", "a run lies at position ", run.device, " of ",
             positions);
    if (run.first != pages || run.count < 0 || run.count > INT64_MAX - pages)
      refuse("bad argument", "the runs do not cover the pages in order");
    pages += run.count;
  }
  return pages;
}

std::vector<Device> allGpus() {
  std::vector<Device> gpus;
  for (int ordinal = 0, count = countGpus(); ordinal < count; ++ordinal)
    gpus.emplace_back(ordinal);
  return gpus;
}

std::vector<AccessDescription> accessTo(const Device &owner,
                                        std::span<const Device> readers) {
  std::vector<AccessDescription> access;
  for (const Device &reader : readers)
    if (reader.reaches(owner))
      access.push_back({.location = {.id = reader.handle()}});
  return access;
}

} // namespace

int64_t granularityOf(std::span<const Device> gpus) {
  int64_t common = 1;
  for (const Device &gpu : gpus) {
    if (gpu.attribute(DeviceAttribute::SupportsVirtualMemory) == 0)
      refuse("unsupported device", gpu.describe(),
             " has no virtual memory management");
    size_t granularity = 0;
    AllocationProperties properties = propertiesOn(gpu);
    driver().memGetAllocationGranularity(&granularity, &properties,
                                         Granularity::Minimum);
    common = std::lcm(common, static_cast<int64_t>(granularity));
  }
  return common;
}

PagedMemory::PagedMemory(std::span<const Gpu *const> gpus,
                         std::span<const format::PageRun> runs,
                         int64_t pageBytes, std::string_view purpose,
                         Readers readers) {
  int64_t bytes = checkedProduct(countPages(runs, std::ssize(gpus)), pageBytes,
                                 "the reserved size");
  if (bytes == 0)
    return;
  std::vector<Device> own;
  for (const Gpu *gpu : gpus)
    if (std::ranges::count(own, gpu->handle(), &Device::handle) == 0) {
      own.push_back(*gpu);
      users.push_back(gpu);
    }
  int64_t granularity = granularityOf(own);
  if (pageBytes < 0 || pageBytes % granularity != 0)
    refuse("unsupported device", "pages of ", pageBytes,
           " bytes are not a multiple of the GPUs' granularity, ", granularity,
           " bytes");
  std::vector<Device> admitted = readers == Readers::OwnGpus ? own : allGpus();
  std::map<DeviceHandle, std::vector<AccessDescription>> access;
  for (const Device &owner : own)
    access[owner.handle()] = accessTo(owner, admitted);

  // Reserve first, so that `push_back` cannot throw and lose a handle.
  pieces.reserve(runs.size());
  Current current(*users.front());
  DevicePointer start = 0;
  driver().memAddressReserve(
      &start, bytes,
      std::has_single_bit(uint64_t(granularity)) ? granularity : 0, 0, 0);
  base = start;
  reservedBytes = bytes;
  try {
    for (const format::PageRun &run : runs) {
      if (run.count == 0)
        continue;
      const Gpu &owner = *gpus[run.device];
      mapRun(owner, run, pageBytes, purpose);
      const auto &granted = access.at(owner.handle());
      driver().memSetAccess(pieces.back().address, pieces.back().bytes,
                            granted.data(), granted.size());
    }
  } catch (...) {
    undo();
    throw;
  }
}

void PagedMemory::mapRun(const Gpu &owner, const format::PageRun &run,
                         int64_t pageBytes, std::string_view purpose) {
  Piece piece{0, base + run.first * pageBytes, run.count * pageBytes};
  AllocationProperties properties = propertiesOn(owner);
  Status status =
      driver().memCreate.unchecked(&piece.handle, piece.bytes, &properties, 0);
  if (status == Status::OutOfMemory)
    owner.failForMemory(piece.bytes, purpose);
  driver().memCreate.check(status);
  pieces.push_back(piece);
  driver().memMap(piece.address, piece.bytes, 0, piece.handle, 0);
  pieces.back().isMapped = true;
}

// NOLINTNEXTLINE(bugprone-exception-escape): the driver is loaded by now.
PagedMemory::Fault PagedMemory::undo() noexcept {
  Fault first;
  if (reservedBytes == 0)
    return first;
  auto attempt = [&](const auto &call, auto... arguments) {
    Status status = call.unchecked(arguments...);
    if (status != Status::Success && !first.call)
      first = {call.symbol, status};
    return status == Status::Success;
  };
  // Unmapping does not wait for the work that still uses the memory.
  ContextHandle popped = nullptr;
  for (const Gpu *gpu : users)
    if (attempt(driver().ctxPushCurrent, gpu->context())) {
      std::scoped_lock lock(captureMutex());
      attempt(driver().ctxSynchronize);
      attempt(driver().ctxPopCurrent, &popped);
    }
  for (const Piece &piece : pieces) {
    if (piece.isMapped)
      attempt(driver().memUnmap, piece.address, piece.bytes);
    attempt(driver().memRelease, piece.handle);
  }
  attempt(driver().memAddressFree, base, reservedBytes);
  pieces.clear();
  base = 0;
  reservedBytes = 0;
  return first;
}

void PagedMemory::free() {
  if (Fault fault = undo(); fault.call)
    failCall(fault.call, fault.status);
}

} // namespace dagplan::cuda
