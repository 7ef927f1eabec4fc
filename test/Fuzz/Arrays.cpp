// Fuzzes NumPy's formats. The input is an .npy or an .npz file.

#include "Fuzz.h"

#include "dagplan/Support/Files.h"
#include "dagplan/Support/Npy.h"
#include "dagplan/Support/Npz.h"

namespace dagplan::fuzz {
namespace {

void checkArray(const Array &array, const std::filesystem::path &scratch) {
  require(checkedBytes(array.dtype, array.shape) == std::ssize(array.bytes),
          "an array has the bytes of its shape");
  writeFile(scratch, npy::encodeHeader(array.dtype, array.shape)
                         .append(array.bytes.begin(), array.bytes.end()));
  Array again;
  require(succeeds([&] { again = npy::load(scratch); }) &&
              again.dtype == array.dtype && again.shape == array.shape &&
              again.bytes == array.bytes,
          "an array reads as it was written");
}

/// A mutation that changes the header's length would otherwise go no further.
std::string withHeaderLength(std::string file) {
  constexpr size_t lengthAt = 8, headerAt = 10;
  size_t end = file.find('\n', headerAt);
  if (end != std::string::npos && file[npy::magic.size()] == 1) {
    size_t length = end + 1 - headerAt;
    file.replace(lengthAt, 2, {char(length), char(length >> 8)});
  }
  return file;
}

} // namespace

void tryInput(std::string_view input) {
  static std::filesystem::path folder = freshFolder("arrays");
  std::filesystem::path file = folder / "input", copy = folder / "copy";
  for (const std::string &bytes :
       {withHeaderLength(std::string(input)), std::string(input)}) {
    writeFile(file, bytes);
    succeeds([&] { checkArray(npy::load(file), copy); });
  }
  succeeds([&] {
    NpzReader archive(file);
    for (const std::string &name : archive.names())
      succeeds([&] { checkArray(archive.read(name), copy); });
  });
}

} // namespace dagplan::fuzz
