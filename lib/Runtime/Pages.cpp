#include "Pages.h"

#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

#include <cstring>

#include <sys/mman.h>
#include <sys/sysinfo.h>

namespace dagplan::runtime {
namespace {

constexpr int64_t page = 4096, hugePage = 2 << 20;

int64_t machineBytes() {
  struct sysinfo info{};
  sysinfo(&info);
  return static_cast<int64_t>((info.totalram + info.totalswap) * info.mem_unit);
}

} // namespace

Pages::Pages(int64_t bytes, std::string_view purpose) {
  // The system may grant such a mapping, and kill the process that touches it.
  if (bytes > machineBytes())
    fail(purpose, " need ", bytes, " bytes, and this machine has ",
         machineBytes());
  int64_t unit = bytes >= hugePage / 8 ? hugePage : page;
  int64_t used = alignUp(std::max<int64_t>(bytes, 1), unit);
  auto length = static_cast<size_t>(used + unit - page);
  void *address = mmap(nullptr, length, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address == MAP_FAILED) {
    const char *cause = std::strerror(errno);
    fail(purpose, " need ", bytes, " bytes: ", cause);
  }
  mapping = {static_cast<char *>(address), Unmap{length}};
  start = static_cast<char *>(std::align(unit, used, address, length));
  if (unit == hugePage)
    madvise(start, used, MADV_HUGEPAGE);
  for (int64_t offset = 0; offset < bytes; offset += page)
    static_cast<volatile char *>(start)[offset] = 0;
}

void Pages::Unmap::operator()(char *address) const { munmap(address, length); }

} // namespace dagplan::runtime
