// Finds the read-after-write, write-after-read and write-after-write conflicts
// between ranges of addresses.

#include "Dependencies.h"

#include <algorithm>
#include <optional>

namespace dagplan::runtime::gpu {
namespace {

/// Records which work last wrote each byte, and which have read it since.
class History {
public:
  void read(Range range, size_t work, std::vector<size_t> &earlier) {
    for (auto [span, end] = isolate(range); span != end; ++span) {
      if (span->second.writer)
        earlier.push_back(*span->second.writer);
      span->second.readers.push_back(work);
    }
  }

  void write(Range range, size_t work, std::vector<size_t> &earlier) {
    auto [first, end] = isolate(range);
    if (first == end)
      return;
    for (auto span = first; span != end; ++span) {
      const auto &[writer, readers] = span->second;
      if (writer)
        earlier.push_back(*writer);
      earlier.insert(earlier.end(), readers.begin(), readers.end());
    }
    first->second = {work, {}};
    spans.erase(std::next(first), end);
  }

private:
  struct Uses {
    std::optional<size_t> writer;
    std::vector<size_t> readers;
  };
  /// The key is a span's first address, and the span ends where the next
  /// begins.
  using Spans = std::map<cuda::DevicePointer, Uses>;

  Spans::iterator splitAt(cuda::DevicePointer address) {
    auto holder = std::prev(spans.upper_bound(address));
    return spans.try_emplace(holder, address, holder->second);
  }

  std::pair<Spans::iterator, Spans::iterator> isolate(Range range) {
    return {splitAt(range.begin), splitAt(range.begin + range.bytes)};
  }

  Spans spans{{0, {}}};
};

} // namespace

std::vector<std::vector<size_t>> findDependencies(std::span<const Work> works) {
  History history;
  std::vector<std::vector<size_t>> dependencies(works.size());
  for (size_t k = 0; k < works.size(); ++k) {
    std::vector<size_t> &earlier = dependencies[k];
    for (Range range : works[k].reads)
      history.read(range, k, earlier);
    for (Range range : works[k].writes)
      history.write(range, k, earlier);
    std::erase(earlier, k);
    std::ranges::sort(earlier);
    earlier.erase(std::ranges::unique(earlier).begin(), earlier.end());
  }
  return dependencies;
}

} // namespace dagplan::runtime::gpu
