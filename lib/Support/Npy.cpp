// Parses and prints the Python dict in a .npy header, and converts elements
// from Fortran order and big-endian bytes.

#include "dagplan/Support/Npy.h"

#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/ResourceLimits.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <charconv>
#include <cstring>
#include <fstream>

static_assert(std::endian::native == std::endian::little);

namespace dagplan::npy {
namespace {

/// Returns NumPy's code for a dtype, such as "f8".
std::string typeCode(DType dtype) {
  std::string_view kind = dtypeName(dtype).substr(0, 1);
  return concat(kind, itemSize(dtype));
}

class HeaderParser {
public:
  explicit HeaderParser(std::string_view text) : rest(text) {}

  Header parse() {
    Header header{};
    std::vector<std::string_view> keys;
    expect("{");
    parseList("}", [&] {
      std::string_view key = keys.emplace_back(parseString());
      expect(":");
      if (key == "descr")
        parseType(header);
      else if (key == "fortran_order")
        header.fortranOrder = parseBool();
      else if (key == "shape")
        header.shape = parseShape();
      else
        damaged();
    });
    std::ranges::sort(keys);
    if (keys != decltype(keys){"descr", "fortran_order", "shape"})
      damaged();
    return header;
  }

private:
  [[noreturn]] static void damaged() { fail("its .npy header is damaged"); }

  bool consume(std::string_view token) {
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t\n"), rest.size()));
    if (!rest.starts_with(token))
      return false;
    rest.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!consume(token))
      damaged();
  }

  void parseList(std::string_view closer, auto parseItem) {
    while (!consume(closer)) {
      parseItem();
      if (!consume(","))
        return expect(closer);
    }
  }

  std::string_view parseString() {
    std::string_view quote = consume("\"") ? "\"" : "'";
    if (quote == "'")
      expect(quote);
    std::string_view text = rest.substr(0, rest.find(quote));
    rest.remove_prefix(text.size());
    expect(quote);
    return text;
  }

  bool parseBool() {
    if (consume("True"))
      return true;
    expect("False");
    return false;
  }

  std::vector<int64_t> parseShape() {
    std::vector<int64_t> shape;
    expect("(");
    parseList(")", [&] {
      consume("");
      auto [end, error] = std::from_chars(
          rest.data(), rest.data() + rest.size(), shape.emplace_back());
      if (error != std::errc())
        damaged();
      rest.remove_prefix(end - rest.data());
      consume("L"); // Python 2 marked long integers.
    });
    return shape;
  }

  void parseType(Header &header) {
    if (consume("["))
      fail("it has a structured dtype; only numbers and bools are supported");
    std::string_view descr = parseString(), code = descr;
    header.bigEndian = code.starts_with('>');
    if (code.find_first_of("<>|=") == 0)
      code.remove_prefix(1);
    if (code.starts_with('O'))
      fail("it holds Python objects; only numbers and bools are supported");
    for (int k = 0; k <= static_cast<int>(DType::Complex128); ++k) {
      header.dtype = static_cast<DType>(k);
      if (code == typeCode(header.dtype))
        return;
    }
    fail("its dtype '", descr.substr(0, 20), "' is not supported");
  }

  std::string_view rest;
};

std::vector<char> fromFortranOrder(const Header &header,
                                   const std::vector<char> &bytes) {
  const std::vector<int64_t> &shape = header.shape;
  int64_t size = itemSize(header.dtype);
  std::vector<int64_t> strides(shape.size(), size), index(shape.size());
  for (size_t axis = 1; axis < shape.size(); ++axis)
    strides[axis] = strides[axis - 1] * shape[axis - 1];
  std::vector<char> result(bytes.size());
  int64_t from = 0;
  for (size_t to = 0; to < result.size(); to += size) {
    std::memcpy(&result[to], &bytes[from], size);
    for (size_t axis = shape.size(); axis-- > 0;) {
      from += strides[axis];
      if (++index[axis] < shape[axis])
        break;
      from -= strides[axis] * shape[axis];
      index[axis] = 0;
    }
  }
  return result;
}

} // namespace

Header readHeader(const std::function<void(void *, size_t)> &read) {
  constexpr uint32_t maxHeaderBytes = 1 << 20;
  std::string start(magic.size() + 2, 0);
  read(start.data(), start.size());
  if (!start.starts_with(magic))
    fail("it is not in .npy format");
  int version = static_cast<unsigned char>(start[magic.size()]);
  int minor = static_cast<unsigned char>(start.back());
  if (version < 1 || version > 3 || minor != 0)
    fail("it has .npy version ", version, ".", minor,
         "; 1.0, 2.0 and 3.0 are supported");
  uint32_t length = 0;
  read(&length, version == 1 ? 2 : 4);
  if (length > maxHeaderBytes)
    fail("its .npy header is damaged");
  std::string text(length, 0);
  read(text.data(), length);
  return HeaderParser(text).parse();
}

std::string encodeHeader(DType dtype, std::span<const int64_t> shape) {
  std::string text =
      concat("{'descr': '", itemSize(dtype) == 1 ? "|" : "<", typeCode(dtype),
             "', 'fortran_order': False, 'shape': (");
  for (int64_t extent : shape)
    text += concat(extent, ", ");
  text += ")}";
  // The elements start at a multiple of 64, after a newline.
  constexpr int64_t prefix = magic.size() + 4;
  int64_t length = alignUp(prefix + std::ssize(text) + 1, 64) - prefix;
  text.resize(length - 1, ' ');
  std::string start(magic);
  start += {1, 0, static_cast<char>(length), static_cast<char>(length >> 8)};
  return start + text + "\n";
}

Array decode(const Header &header, std::vector<char> bytes) {
  assert(checkedBytes(header.dtype, header.shape) == std::ssize(bytes));
  if (header.bigEndian) {
    int64_t size = itemSize(realType(header.dtype));
    for (auto number = bytes.begin(); number != bytes.end(); number += size)
      std::reverse(number, number + size);
  }
  if (header.dtype == DType::Bool)
    for (char &byte : bytes)
      byte = static_cast<char>(byte != 0);
  if (header.fortranOrder && !bytes.empty())
    bytes = fromFortranOrder(header, bytes);
  return {header.dtype, header.shape, std::move(bytes)};
}

Array load(const std::filesystem::path &path) {
  requireRegularFile(path);
  std::ifstream file(path, std::ios::binary);
  auto read = [&](void *to, size_t size) {
    if (!file.read(static_cast<char *>(to), static_cast<std::streamsize>(size)))
      fail("it cannot be read, or is cut short");
  };
  try {
    Header header = readHeader(read);
    std::optional<int64_t> size = checkedBytes(header.dtype, header.shape);
    if (!size || uintmax_t(*size + file.tellg()) != file_size(path))
      fail("its header says ", describeArray(header.dtype, header.shape),
           ", which does not match the size of its data");
    requireMemory(*size, "its elements");
    std::vector<char> bytes(*size);
    read(bytes.data(), bytes.size());
    return decode(header, std::move(bytes));
  } catch (const Error &error) {
    fail(path.string(), ": ", error.what());
  }
}

} // namespace dagplan::npy
