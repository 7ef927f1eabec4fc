// The driver's asynchronous copy and fill, with checks of the ranges that they
// touch.

#include "Calls.h"
#include "Streams.h"

#include "dagplan/Support/Fail.h"

#include <cstring>

using dagplan::concat;
using dagplan::fail;

namespace standin::calls {
namespace {

using Pieces = std::vector<std::span<std::byte>>;

/// Returns the host memory behind a range. A range may span several mappings
/// only if they are virtual memory of one reservation.
Pieces piecesOf(uint64_t address, size_t bytes, int device, bool isWritten) {
  Pieces pieces;
  AddressSpace &addresses = machine().addresses;
  for (uint64_t end = address + bytes; address < end;) {
    AddressSpace::Entry *entry = addresses.find(address);
    if (!pieces.empty() && (!entry || entry->second.kind != Mapping::Virtual))
      fail("the range runs past the end of its allocation");
    Region region = addresses.regionForCopy(address, device);
    if (isWritten && !region.isWritable)
      fail("write to read-only memory");
    pieces.emplace_back(region.host + (address - region.begin),
                        std::min(end, region.end) - address);
    address += pieces.back().size();
  }
  return pieces;
}

/// Checks a range when the call is made, and returns its kind of memory.
const char *checkRange(const Stream &stream, uint64_t address, size_t bytes,
                       bool isWritten) {
  try {
    piecesOf(address, bytes, stream.device, isWritten);
  } catch (const dagplan::Error &error) {
    stream.requireInCapture(false, Code::InvalidValue, error.what());
  }
  AddressSpace::Entry *entry = machine().addresses.find(address);
  stream.requireInCapture(entry || !stream.capture, Code::CaptureUnsupported,
                          "pageable memory in a capture");
  return !entry                                  ? "pageable"
         : entry->second.kind == Mapping::Pinned ? "pinned"
                                                 : "device";
}

Footprint copy(uint64_t to, uint64_t from, size_t bytes, int device) {
  std::vector<std::byte> data;
  for (std::span<std::byte> piece : piecesOf(from, bytes, device, false))
    data.insert(data.end(), piece.begin(), piece.end());
  const std::byte *next = data.data();
  for (std::span<std::byte> piece : piecesOf(to, bytes, device, true)) {
    std::memcpy(piece.data(), next, piece.size());
    next += piece.size();
  }
  Footprint footprint;
  footprint.reads.append(from, bytes);
  footprint.writes.append(to, bytes);
  return footprint;
}

Footprint fill(uint64_t to, unsigned char value, size_t bytes, int device) {
  for (std::span<std::byte> piece : piecesOf(to, bytes, device, true))
    std::memset(piece.data(), value, piece.size());
  Footprint footprint;
  footprint.writes.append(to, bytes);
  return footprint;
}

} // namespace

void memcpyAsync(DevicePointer to, DevicePointer from, size_t bytes,
                 StreamHandle handle) {
  machine().current();
  auto stream = streamOf(handle);
  if (bytes == 0)
    return;
  stream->requireInCapture(to + bytes <= from || from + bytes <= to,
                           Code::InvalidValue, "the ranges overlap");
  const char *source = checkRange(*stream, from, bytes, false),
             *target = checkRange(*stream, to, bytes, true);
  stream->enqueue(
      {concat("copy of ", bytes, " bytes from ", source, " to ", target),
       [=, device = stream->device] { return copy(to, from, bytes, device); }});
}

void memsetAsync(DevicePointer to, unsigned char value, size_t bytes,
                 StreamHandle handle) {
  machine().current();
  auto stream = streamOf(handle);
  if (bytes == 0)
    return;
  stream->requireInCapture(!machine().addresses.isPageable(to),
                           Code::InvalidValue, "pageable memory");
  checkRange(*stream, to, bytes, true);
  stream->enqueue(
      {concat("fill of ", bytes, " bytes"), [=, device = stream->device] {
         return fill(to, value, bytes, device);
       }});
}

} // namespace standin::calls
