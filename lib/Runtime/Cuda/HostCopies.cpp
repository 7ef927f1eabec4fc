// Keeps the host's copies of GPU arrays consistent with reads, writes and
// steps.

#include "HostCopies.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace dagplan::runtime::gpu {

void HostCopies::write(Range array, int64_t offset,
                       std::span<const char> bytes) {
  if (bytes.empty())
    return;
  queue.copyAndWait(array.begin + offset, cuda::addressOf(bytes.data()),
                    std::ssize(bytes));
  auto copy = copies.find(array.begin);
  if (copy != copies.end() && copy->second.isCurrent)
    std::memmove(copy->second.bytes.data() + offset, bytes.data(),
                 bytes.size());
}

void HostCopies::read(Range array, int64_t offset,
                      std::span<char> bytes) const {
  auto copy = copies.find(array.begin);
  if (copy != copies.end() && copy->second.isCurrent)
    std::copy_n(copy->second.bytes.data() + offset, bytes.size(), bytes.data());
  else
    queue.copyAndWait(cuda::addressOf(bytes.data()), array.begin + offset,
                      std::ssize(bytes));
}

char *HostCopies::view(Range array, bool mayBeEdited) {
  // An empty array shares its GPU address with another array, so it must not
  // get an entry. Any host pointer will do for it.
  if (array.bytes == 0)
    return reinterpret_cast<char *>(this);
  Copy &copy = copies[array.begin];
  if (!copy.isCurrent) {
    copy.bytes.resize(array.bytes);
    read(array, 0, copy.bytes);
    copy.isCurrent = true;
  }
  copy.mayBeEdited |= mayBeEdited;
  return copy.bytes.data();
}

void HostCopies::beforeStep() {
  for (auto &[address, copy] : copies) {
    if (copy.mayBeEdited)
      queue.copyAndWait(address, cuda::addressOf(copy.bytes.data()),
                        std::ssize(copy.bytes));
    copy.isCurrent = copy.mayBeEdited = false;
  }
}

} // namespace dagplan::runtime::gpu
