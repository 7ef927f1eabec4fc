#pragma once

#include "dagplan/Support/Array.h"

/// NumPy's format for one array.
namespace dagplan::npy {

constexpr std::string_view magic = "\x93NUMPY";

struct Header {
  DType dtype;
  std::vector<int64_t> shape;
  bool bigEndian = false;
  bool fortranOrder = false;
};

/// Parses the Python dictionary that follows the magic, version and length.
Header parseHeader(std::string_view text);

/// All that precedes the elements.
std::string encodeHeader(DType dtype, std::span<const int64_t> shape);

/// The array whose elements lie in `bytes` as `header` says.
Array decode(const Header &header, std::vector<char> bytes);

} // namespace dagplan::npy
