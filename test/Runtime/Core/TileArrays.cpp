// Reads pairs of arrays "<name>" and "<name>.tile" from one archive, and writes
// the bytes of each array in its tiled layout to another, for NumPy to judge.

#include "dagplan/Runtime/Core/LayoutConverter.h"
#include "dagplan/Support/Npz.h"

#include <algorithm>

using namespace dagplan;

// NOLINTNEXTLINE(bugprone-exception-escape): any fault may end the test.
int main(int argc, char **argv) {
  if (argc != 3)
    return 2;
  NpzReader archive(argv[1]);
  std::map<std::string, std::vector<char>> results;
  std::map<std::string, ArrayView> views;
  for (const std::string &name : archive.names()) {
    if (name.ends_with(".tile"))
      continue;
    Array array = archive.read(name);
    std::vector<int64_t> tile(array.shape.size());
    std::ranges::copy(archive.read(name + ".tile").bytes,
                      reinterpret_cast<char *>(tile.data()));
    runtime::LayoutConverter converter(
        array.dtype, array.shape, format::Layout::dense(),
        format::tiledLayout(array.dtype, array.shape, tile));
    std::vector<char> &bytes = results[name];
    bytes.resize(converter.targetBytes());
    converter.convert(array.bytes.data(), bytes.data());
    views[name] = {DType::UInt8, {converter.targetBytes()}, bytes};
  }
  writeNpz(argv[2], views);
}
