// Logs calls and broken rules, and reports leaks when the process ends.

#include "SimulatedMachine.h"

#include "dagplan/Support/Fail.h"

#include <cstdlib>

using dagplan::concat;

namespace standin {

thread_local std::vector<int> contextStack;

SimulatedMachine::SimulatedMachine()
    : random(settings.seed), devices(settings.devices),
      logFile(settings.log.empty() ? nullptr
                                   : std::fopen(settings.log.c_str(), "a")) {}

SimulatedMachine &machine() {
  // It is never destroyed, since the program's static objects may hold handles.
  static auto *instance = new SimulatedMachine;
  return *instance;
}

void SimulatedMachine::requireDevice(int device) const {
  require(device >= 0 && device < settings.devices, Code::InvalidDevice,
          "no such device");
}

int SimulatedMachine::current() const {
  require(!contextStack.empty() && devices[contextStack.back()].retains > 0,
          Code::InvalidContext, "no context is current");
  return contextStack.back();
}

bool SimulatedMachine::areLinked(int device, int peer) const {
  return device != peer && device != settings.isolatedDevice &&
         peer != settings.isolatedDevice;
}

void SimulatedMachine::log(const std::string &line) const {
  if (!logFile)
    return;
  std::fprintf(logFile, "%s\n", line.c_str());
  std::fflush(logFile);
}

void SimulatedMachine::complain(const std::string &message) {
  std::fprintf(stderr, "stand-in: %s\n", message.c_str());
  hasComplained = true;
}

void SimulatedMachine::reportLeaks(int device) {
  std::erase_if(objects, [&](const auto &entry) {
    if (entry.second->device == device)
      complain(concat("leak: ", entry.second->kind()));
    return entry.second->device == device;
  });
  std::erase_if(addresses.mappings, [&](const auto &entry) {
    const Mapping &mapping = entry.second;
    if (device != (mapping.kind == Mapping::Virtual ? host : mapping.device))
      return false;
    complain(concat("leak: ", mapping.storage->size, " bytes of memory"));
    return true;
  });
}

static void reportAllLeaks(SimulatedMachine &state) {
  for (int device = 0; device < state.settings.devices; ++device)
    if (state.devices[device].retains) {
      state.complain(concat("leak: the context of device ", device));
      state.reportLeaks(device);
    }
  state.reportLeaks(host);
  if (!state.addresses.reservations.empty())
    state.complain("leak: reserved addresses");
}

/// Runs after the destructors of the program's static objects.
[[gnu::destructor]] static void finish() {
  SimulatedMachine &state = machine();
  if (state.settings.checksLeaksAtExit)
    reportAllLeaks(state);
  if (state.hasComplained) {
    std::fflush(nullptr);
    std::_Exit(70);
  }
}

} // namespace standin
