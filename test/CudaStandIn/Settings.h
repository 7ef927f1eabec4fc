// What a test can choose about the simulated machine, through the environment
// variables that README.md lists.

#pragma once

#include <cstdint>
#include <string>

namespace standin {

struct Settings {
  Settings();

  int devices, capability, ptxVersion;
  uint64_t memoryBytes, pageBytes;
  bool hasVirtualMemory, isEager, checksLeaksAtExit;
  /// A device that has no link to any other, or -1.
  int isolatedDevice;
  uint64_t failCall, failFrom, seed;
  std::string log, modules;
};

} // namespace standin
