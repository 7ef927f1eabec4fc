// Creates and releases the driver's objects, each with its GPU's context
// current.

#include "dagplan/Runtime/Cuda/Gpu.h"

#include "dagplan/Support/Fail.h"

#include <bit>

namespace dagplan::cuda {
namespace {

template <typename Handle>
Status callQuietly(const Gpu &gpu, const Call<Handle> &call, Handle handle) {
  bool pushed =
      driver().ctxPushCurrent.unchecked(gpu.context()) == Status::Success;
  Status status = call.unchecked(handle);
  ContextHandle popped = nullptr;
  if (pushed)
    driver().ctxPopCurrent.unchecked(&popped);
  return status;
}

} // namespace

int countGpus() {
  int count = 0;
  driver().deviceGetCount(&count);
  return count;
}

Device::Device(int ordinal) : number(ordinal) {
  if (int count = countGpus(); ordinal < 0 || ordinal >= count)
    fail("there is no GPU ", ordinal, ": the driver finds ", count);
  driver().deviceGet(&device, ordinal);
}

int Device::attribute(DeviceAttribute which) const {
  int value = 0;
  driver().deviceGetAttribute(&value, which, device);
  return value;
}

int Device::capability() const {
  return 10 * attribute(DeviceAttribute::CapabilityMajor) +
         attribute(DeviceAttribute::CapabilityMinor);
}

bool Device::reaches(const Device &peer) const {
  int linked = 1;
  if (peer.device != device)
    driver().deviceCanAccessPeer(&linked, device, peer.device);
  return linked != 0;
}

std::string Device::name() const {
  std::array<char, 256> name{};
  driver().deviceGetName(name.data(), name.size() - 1, device);
  return name.data();
}

std::string Device::describe() const {
  return concat("GPU ", number, " (", name(), ")");
}

Gpu::Gpu(int ordinal) : Device(ordinal) {
  driver().primaryCtxRetain(&primary, handle());
}

// NOLINTNEXTLINE(bugprone-exception-escape): the driver is loaded by now.
Gpu::~Gpu() { driver().primaryCtxRelease.unchecked(handle()); }

void Gpu::failForMemory(int64_t bytes, std::string_view purpose) const {
  std::string who = concat("GPU ", ordinal()), room;
  try {
    who = describe();
    Current current(*this);
    size_t free = 0, total = 0;
    driver().memGetInfo(&free, &total);
    room = concat(", and ", free, " of ", total, " are free");
  } catch (const Error &) {
    room = ", and the driver no longer answers";
  }
  fail(who, " is out of memory for ", purpose, ": ", bytes, " bytes are needed",
       room);
}

Current::Current(const Gpu &gpu) { driver().ctxPushCurrent(gpu.context()); }

// NOLINTNEXTLINE(bugprone-exception-escape): the driver is loaded by now.
Current::~Current() {
  ContextHandle popped = nullptr;
  driver().ctxPopCurrent.unchecked(&popped);
}

std::mutex &captureMutex() {
  static std::mutex mutex;
  return mutex;
}

void Release::operator()(void *pinned) const {
  callQuietly(*gpu, driver().memFreeHost, pinned);
}
void Release::operator()(ModuleHandle module) const {
  callQuietly(*gpu, driver().moduleUnload, module);
}
void Release::operator()(StreamHandle stream) const {
  callQuietly(*gpu, driver().streamDestroy, stream);
}
void Release::operator()(EventHandle event) const {
  callQuietly(*gpu, driver().eventDestroy, event);
}
void Release::operator()(GraphHandle graph) const {
  callQuietly(*gpu, driver().graphDestroy, graph);
}
void Release::operator()(ExecutableHandle executable) const {
  callQuietly(*gpu, driver().graphExecDestroy, executable);
}
void Release::operator()(OpaqueMemory *memory) const {
  callQuietly(*gpu, driver().memFree, addressOf(memory));
}

DeviceMemory allocate(const Gpu &gpu, int64_t bytes, std::string_view purpose) {
  Current current(gpu);
  DevicePointer address = 0;
  Status status = driver().memAlloc.unchecked(&address, bytes);
  if (status == Status::OutOfMemory)
    gpu.failForMemory(bytes, purpose);
  driver().memAlloc.check(status);
  return {std::bit_cast<OpaqueMemory *>(address), {&gpu}};
}

PinnedMemory allocatePinned(const Gpu &gpu, int64_t bytes,
                            std::string_view purpose) {
  Current current(gpu);
  void *address = nullptr;
  Status status = driver().memHostAlloc.unchecked(
      &address, bytes, hostAllocPortable | hostAllocDeviceMap);
  if (status == Status::OutOfMemory)
    fail("the host is out of memory that it can pin for ", purpose, ": ", bytes,
         " bytes are needed");
  driver().memHostAlloc.check(status);
  return {static_cast<char *>(address), {&gpu}};
}

Module loadModule(const Gpu &gpu, const std::string &image) {
  Current current(gpu);
  std::array<char, 2048> log{};
  std::array options{JitOption::ErrorLog, JitOption::ErrorLogBytes};
  std::array<void *, 2> values{log.data(),
                               std::bit_cast<void *>(log.size() - 1)};
  ModuleHandle module = nullptr;
  try {
    driver().moduleLoad(&module, image.c_str(), options.size(), options.data(),
                        values.data());
  } catch (const Error &error) {
    fail(error.what(), log[0] ? ": " : "", log.data());
  }
  return {module, {&gpu}};
}

FunctionHandle findFunction(const Gpu &gpu, const Module &module,
                            const std::string &name) {
  Current current(gpu);
  FunctionHandle function = nullptr;
  driver().moduleGetFunction(&function, module.get(), name.c_str());
  return function;
}

Stream makeStream(const Gpu &gpu, unsigned flags) {
  Current current(gpu);
  StreamHandle stream = nullptr;
  driver().streamCreate(&stream, flags);
  return {stream, {&gpu}};
}

void finishQuietly(const Gpu &gpu, StreamHandle stream) {
  callQuietly(gpu, driver().streamSynchronize, stream);
}

Event makeEvent(const Gpu &gpu, unsigned flags) {
  Current current(gpu);
  EventHandle event = nullptr;
  driver().eventCreate(&event, flags);
  return {event, {&gpu}};
}

bool isPending(const Gpu &gpu, EventHandle event) {
  return callQuietly(gpu, driver().eventQuery, event) == Status::NotReady;
}

} // namespace dagplan::cuda
