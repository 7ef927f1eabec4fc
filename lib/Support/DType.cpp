// The table of the names and sizes of dtypes, in the order of the enum.

#include "dagplan/Support/DType.h"

#include <array>

namespace dagplan {
namespace {

struct Description {
  std::string_view name;
  int64_t size;
};

constexpr std::array<Description, 13> descriptions{{{"bool", 1},
                                                    {"int8", 1},
                                                    {"int16", 2},
                                                    {"int32", 4},
                                                    {"int64", 8},
                                                    {"uint8", 1},
                                                    {"uint16", 2},
                                                    {"uint32", 4},
                                                    {"uint64", 8},
                                                    {"float32", 4},
                                                    {"float64", 8},
                                                    {"complex64", 8},
                                                    {"complex128", 16}}};

} // namespace

int64_t itemSize(DType type) {
  return descriptions[static_cast<size_t>(type)].size;
}

std::string_view dtypeName(DType type) {
  return descriptions[static_cast<size_t>(type)].name;
}

std::optional<DType> parseDType(std::string_view name) {
  for (size_t k = 0; k < descriptions.size(); ++k)
    if (descriptions[k].name == name)
      return static_cast<DType>(k);
  return std::nullopt;
}

} // namespace dagplan
