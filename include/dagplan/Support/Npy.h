// Reads and writes NumPy's .npy format, which holds one array.

#pragma once

#include "dagplan/Support/Array.h"

#include <filesystem>
#include <functional>

namespace dagplan::npy {

constexpr std::string_view magic = "\x93NUMPY";

struct Header {
  DType dtype;
  std::vector<int64_t> shape;
  bool bigEndian = false;
  bool fortranOrder = false;
};

/// Parses the header. `read` must fill its buffer or throw.
Header readHeader(const std::function<void(void *to, size_t size)> &read);

/// Returns the bytes that precede the elements.
std::string encodeHeader(DType dtype, std::span<const int64_t> shape);

/// Converts elements that lie as `header` says to C order and native bytes.
Array decode(const Header &header, std::vector<char> bytes);

/// Each fault is an Error that names the file.
Array load(const std::filesystem::path &path);

} // namespace dagplan::npy
