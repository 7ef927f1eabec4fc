// The state of the simulated driver: its devices, memory, pending work and live
// handles.

#pragma once

#include "AddressSpace.h"
#include "ErrorCodes.h"
#include "Settings.h"
#include "WorkScheduler.h"

#include <cstdio>
#include <mutex>

namespace standin {

/// The object behind a handle. No handle is given out twice.
struct Object {
  virtual ~Object() = default;
  virtual const char *kind() const = 0;

  uint64_t id = 0;
  /// The device whose context owns the object, or `host` if none does.
  int device = host;
};

struct Stream;

struct Device {
  /// The legacy and the per-thread default stream, which all threads share
  /// here.
  std::array<std::shared_ptr<Stream>, 2> defaultStreams;
  int retains = 0;
  uint64_t usedBytes = 0;
};

/// Driver calls hold `mutex`, so only one runs at a time.
struct SimulatedMachine {
  SimulatedMachine();

  template <typename Handle, typename T>
  Handle add(std::shared_ptr<T> object, int device) {
    object->id = ++lastId;
    object->device = device;
    objects[lastId] = std::move(object);
    return std::bit_cast<Handle>(lastId);
  }
  template <typename T>
  std::shared_ptr<T> get(auto handle) {
    auto entry = objects.find(std::bit_cast<uint64_t>(handle));
    auto object = std::dynamic_pointer_cast<T>(
        entry == objects.end() ? nullptr : entry->second);
    require(object != nullptr, Code::InvalidHandle, "no such handle is alive");
    return object;
  }

  void requireDevice(int device) const;
  /// The device of this thread's current context, which must exist.
  int current() const;
  bool areLinked(int device, int peer) const;

  void log(const std::string &line) const;
  /// Prints a broken rule, and makes the process end with a failure.
  void complain(const std::string &message);
  /// Reports as a leak each object and allocation that `device` still owns.
  void reportLeaks(int device);

  const Settings settings;
  std::mutex mutex;
  std::mt19937 random;
  std::vector<Device> devices;
  AddressSpace addresses;
  WorkScheduler scheduler;
  std::map<uint64_t, std::shared_ptr<Object>> objects;
  /// The handles 1 and 2 are those of the default streams.
  uint64_t lastId = 2, calls = 0;
  /// What the current call will return even if nothing is wrong with it.
  Code failure = Code::Success;
  /// After a fault in a kernel or a copy, every call fails.
  bool isInitialized = false, hasFaulted = false, hasComplained = false;
  std::FILE *logFile;
};

SimulatedMachine &machine();

/// The devices of this thread's contexts, the current one last.
extern thread_local std::vector<int> contextStack;

} // namespace standin
