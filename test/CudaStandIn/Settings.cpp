// Reads the STAND_IN_ variables, and holds their defaults.

#include "Settings.h"

#include <cstdlib>

namespace standin {

static std::string text(const std::string &name) {
  const char *value = std::getenv(("STAND_IN_" + name).c_str());
  return value ? value : "";
}

static int64_t number(const std::string &name, int64_t otherwise) {
  return text(name).empty() ? otherwise : std::stoll(text(name));
}

Settings::Settings()
    : devices(number("DEVICES", 4)), capability(number("CAPABILITY", 90)),
      ptxVersion(number("PTX_VERSION", 99)),
      memoryBytes(number("MEMORY_BYTES", 4LL << 30)),
      pageBytes(number("PAGE_BYTES", 2 << 20)),
      hasVirtualMemory(number("VIRTUAL_MEMORY", 1)),
      isEager(number("EAGER", 0)),
      checksLeaksAtExit(number("LEAKS_AT_EXIT", 1)),
      isolatedDevice(number("ISOLATED", -1)), failCall(number("FAIL_CALL", 0)),
      failFrom(number("FAIL_FROM", INT64_MAX)), seed(number("SEED", 0)),
      log(text("LOG")), modules(text("MODULES")) {}

} // namespace standin
