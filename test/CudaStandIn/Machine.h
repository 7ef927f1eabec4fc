#pragma once

#include "Memory.h"
#include "Schedule.h"
#include "Settings.h"
#include "Status.h"

#include <cstdio>
#include <mutex>

namespace standin {

/// What a handle names. No handle is given out twice.
struct Object {
  virtual ~Object() = default;
  virtual const char *kind() const = 0;

  uint64_t id = 0;
  /// The context that it belongs to, if any.
  int device = host;
};

struct Device {
  int retains = 0;
  uint64_t usedBytes = 0;
};

/// All state of the stand-in. One call runs at a time.
struct Machine {
  Machine();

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
  /// Complains of all that is alive in a context, or in none.
  void reportLeaks(int device);

  const Settings settings;
  std::mutex mutex;
  std::mt19937 random;
  std::vector<Device> devices;
  AddressSpace addresses;
  Schedule schedule;
  std::map<uint64_t, std::shared_ptr<Object>> objects;
  uint64_t lastId = 0, calls = 0;
  /// What the current call will return even if nothing is wrong with it.
  Code failure = Code::Success;
  /// After a fault in a kernel or a copy, every call fails.
  bool isInitialized = false, hasFaulted = false, hasComplained = false;
  std::FILE *logFile;
};

Machine &machine();

/// The devices of this thread's contexts, the current one last.
extern thread_local std::vector<int> contextStack;

} // namespace standin
