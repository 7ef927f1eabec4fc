// The driver's calls that initialise it, describe its devices and manage their
// contexts.

#include "Calls.h"
#include "Streams.h"

#include <algorithm>

namespace standin::calls {

/// The handle of a context is the address of its device's record.
static ContextHandle contextOf(int device) {
  return reinterpret_cast<ContextHandle>(&machine().devices[device]);
}

void init(unsigned flags) {
  require(flags == 0, Code::InvalidValue, "the flags must be 0");
  require(machine().settings.devices > 0, Code::NoDevice);
  machine().isInitialized = true;
}

void getErrorName(Status status, const char **name) {
  *name = nullptr;
#define STAND_IN_NAME(code, official, number)                                  \
  if (Code(status) == Code::code)                                              \
    *name = #official;
  STAND_IN_CODES(STAND_IN_NAME)
#undef STAND_IN_NAME
  require(*name, Code::InvalidValue);
}

void deviceGetCount(int *count) { *count = machine().settings.devices; }

void deviceGet(DeviceHandle *device, int ordinal) {
  require(ordinal >= 0 && ordinal < machine().settings.devices,
          Code::InvalidDevice);
  *device = ordinal;
}

void deviceGetName(char *name, int size, DeviceHandle device) {
  machine().requireDevice(device);
  std::snprintf(name, size, "test stand-in");
}

void deviceGetAttribute(int *value, DeviceAttribute attribute,
                        DeviceHandle device) {
  machine().requireDevice(device);
  const Settings &settings = machine().settings;
  std::map<DeviceAttribute, int> values = {
      {DeviceAttribute::Multiprocessors, 2},
      {DeviceAttribute::CapabilityMajor, settings.capability / 10},
      {DeviceAttribute::CapabilityMinor, settings.capability % 10},
      {DeviceAttribute::SupportsVirtualMemory, settings.hasVirtualMemory}};
  require(values.contains(attribute), Code::InvalidValue, "unknown attribute");
  *value = values[attribute];
}

void deviceCanAccessPeer(int *can, DeviceHandle device, DeviceHandle peer) {
  machine().requireDevice(device);
  machine().requireDevice(peer);
  *can = machine().areLinked(device, peer);
}

void primaryCtxRetain(ContextHandle *context, DeviceHandle device) {
  machine().requireDevice(device);
  ++machine().devices[device].retains;
  *context = contextOf(device);
}

void primaryCtxRelease(DeviceHandle device) {
  machine().requireDevice(device);
  int &retains = machine().devices[device].retains;
  require(retains > 0, Code::InvalidContext, "the context was not retained");
  if (--retains > 0)
    return;
  // A real driver frees what is left only if no other library holds the
  // context, so anything that is left is a leak.
  machine().scheduler.waitForDevice(device);
  machine().reportLeaks(device);
  if (std::ranges::count(contextStack, device))
    machine().complain("leak: a released context is still pushed");
}

void ctxPushCurrent(ContextHandle context) {
  for (int device = 0; device < machine().settings.devices; ++device)
    if (context == contextOf(device) && machine().devices[device].retains) {
      contextStack.push_back(device);
      return;
    }
  throw Refusal{Code::InvalidContext, "no such context is alive"};
}

void ctxPopCurrent(ContextHandle *context) {
  require(!contextStack.empty(), Code::InvalidContext, "no context is current");
  if (context)
    *context = contextOf(contextStack.back());
  contextStack.pop_back();
}

void ctxSynchronize() {
  int device = machine().current();
  for (const auto &[id, object] : machine().objects)
    if (auto *stream = dynamic_cast<Stream *>(object.get()))
      if (stream->device == device)
        stream->requireNoCapture();
  machine().scheduler.waitForDevice(device);
}

} // namespace standin::calls
