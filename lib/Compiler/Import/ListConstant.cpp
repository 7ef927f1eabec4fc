#include "ListConstant.h"
#include "Fields.h"
#include "PythonScalar.h"

#include "dagplan/Dialect/Dag/Elements.h"
#include "dagplan/Dialect/Dag/Promotion.h"

namespace dagplan::importer {
namespace {

/// Finds the shape and the elements, one level of nesting at a time.
std::vector<Json> flatten(const Json &value, std::vector<int64_t> &shape) {
  std::vector<Json> level{value};
  while (!level.empty() && level.front().is(Json::Kind::List)) {
    shape.push_back(level.front().size);
    std::vector<Json> next;
    for (const Json &row : level) {
      if (!row.is(Json::Kind::List) || row.size != shape.back())
        failExpected("value", describe(level.front()), row);
      llvm::append_range(next, row.asList());
    }
    level = std::move(next);
  }
  return level;
}

DType inferDType(llvm::ArrayRef<PythonScalar> elements) {
  DType dtype = elements.empty() ? DType::Float64 : DType::Bool;
  for (const PythonScalar &element : elements) {
    DType own = defaultType(element);
    if (own == DType::Int64 && toInt128(element) > INT64_MAX)
      own = DType::UInt64;
    dtype = dag::promote(dtype, own);
  }
  return dtype;
}

} // namespace

Array readListConstant(const Json &value, std::optional<DType> dtype) {
  Array array{};
  std::vector<PythonScalar> elements;
  for (const Json &item : flatten(value, array.shape)) {
    std::optional<PythonScalar> element = parseScalar(item);
    if (!element)
      failExpected("value", "a number", item);
    elements.push_back(*element);
  }
  array.dtype = dtype ? *dtype : inferDType(elements);
  std::string bytes;
  for (const PythonScalar &element : elements)
    dag::appendElement(bytes, toConstant(element, array.dtype));
  array.bytes.assign(bytes.begin(), bytes.end());
  return array;
}

} // namespace dagplan::importer
