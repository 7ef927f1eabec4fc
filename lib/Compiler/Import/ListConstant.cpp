// Finds the shape and dtype of nested lists as `numpy.array` does.

#include "ListConstant.h"
#include "Fields.h"

#include "dagplan/Dialect/Dag/Elements.h"
#include "dagplan/Rules/Promotion.h"

namespace dagplan::importer {
namespace {

using rules::PythonScalar;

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
  for (const PythonScalar &element : elements)
    dtype = rules::promote(dtype, rules::asArrayType(element));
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
    dag::appendElement(bytes,
                       {.op = dag::Opcode::Const,
                        .type = array.dtype,
                        .imm = rules::encodeScalar(element, array.dtype)});
  array.bytes.assign(bytes.begin(), bytes.end());
  return array;
}

} // namespace dagplan::importer
