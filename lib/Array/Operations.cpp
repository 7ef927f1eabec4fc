// Brings the arguments of each op into normal form, asks the rules for its
// type, and writes its fields.

#include "dagplan/Array/Operations.h"

#include "dagplan/Rules/ArrayOps.h"
#include "dagplan/Rules/EinsumSpec.h"
#include "dagplan/Rules/Ufuncs.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Json.h"

namespace dagplan::array {
namespace {

std::vector<rules::TypeRef> typesOf(const Operands &operands) {
  if (operands.empty())
    fail("at least one array is needed");
  std::vector<rules::TypeRef> types;
  for (const NodeRef &operand : operands)
    types.push_back(operand->type());
  return types;
}

/// Returns the members of an object, without its braces.
std::string members(auto &&writeFields) {
  std::string text = jsonObject(writeFields);
  return text.substr(1, text.rfind('}') - 1);
}

std::string member(std::string_view name, const auto &value) {
  return members([&](JsonWriter &json) { json.field(name, value); });
}

std::string indexField(rules::IndexEntries entries) {
  return members([&](JsonWriter &json) {
    json.key("index").array(entries, [&](const rules::IndexEntry &entry) {
      if (const auto *array = std::get_if<rules::IndexArray>(&entry))
        return json.value(concat("$", array->operand));
      const auto *slice = std::get_if<rules::Slice>(&entry);
      if (!slice)
        return json.value(std::get<int64_t>(entry));
      if (slice->count == 0)
        return json.tuple(0, 0, 1);
      // A negative stop would count from the end.
      int64_t stop = slice->start + slice->count * slice->step;
      json.tuple(slice->start, stop < 0 ? std::nullopt : std::optional(stop),
                 slice->step);
    });
  });
}

int64_t axisOf(const NodeRef &a, int64_t axis) {
  return rules::normaliseAxis(axis, a->shape().size());
}

} // namespace

NodeRef createOperation(std::string op, std::string fields, rules::TypeRef type,
                        Operands operands) {
  NodeRef node = createNode(Node::Kind::Operation, type, std::move(operands));
  node->op = std::move(op);
  node->fields = std::move(fields);
  return node;
}

NodeRef index(Operands operands, rules::IndexEntries entries) {
  rules::ArrayType type = rules::inferIndex(typesOf(operands), entries);
  return createOperation("index", indexField(entries), type,
                         std::move(operands));
}

NodeRef reshape(const NodeRef &a, Extents shape) {
  rules::resolveUnknownExtent(shape, a->bytes() / itemSize(a->dtype));
  if (std::ranges::equal(shape, a->shape()))
    return a;
  return createOperation("reshape", "", rules::inferReshape(a->type(), shape),
                         {a});
}

NodeRef transpose(const NodeRef &a, Extents axes) {
  for (int64_t &axis : axes)
    axis = axisOf(a, axis);
  return createOperation("transpose", member("axes", axes),
                         rules::inferTranspose(a->type(), axes), {a});
}

NodeRef roll(const NodeRef &a, int64_t shift, int64_t axis) {
  axis = axisOf(a, axis);
  std::string fields = members([&](JsonWriter &json) {
    json.field("shift", shift);
    json.field("axis", axis);
  });
  return createOperation("roll", fields, a->type(), {a});
}

NodeRef stack(const Operands &arrays, int64_t axis) {
  std::vector<rules::TypeRef> types = typesOf(arrays);
  axis = rules::normaliseAxis(axis, types.front().shape.size() + 1);
  return createOperation("stack", member("axis", axis),
                         rules::inferStack(types, axis), arrays);
}

NodeRef concatenate(const Operands &arrays, int64_t axis) {
  std::vector<rules::TypeRef> types = typesOf(arrays);
  axis = axisOf(arrays.front(), axis);
  return createOperation("concatenate", member("axis", axis),
                         rules::inferConcatenate(types, axis), arrays);
}

NodeRef einsum(std::string_view spec, const Operands &arrays) {
  std::vector<rules::TypeRef> types = typesOf(arrays);
  std::string normal = rules::normaliseEinsumSpec(spec, types);
  return createOperation("einsum", member("spec", normal),
                         rules::inferEinsum(types, normal), arrays);
}

NodeRef csrMatmul(const Operands &operands) {
  std::vector<rules::TypeRef> types = typesOf(operands);
  return createOperation(
      "csr_matmul", "",
      rules::inferCsrMatmul(types.at(0), types.at(1), types.at(2), types.at(3)),
      operands);
}

NodeRef reduce(std::string_view name, const NodeRef &a, Extents axes) {
  rules::Loop loop = rules::chooseReduction(name, a->dtype).value();
  for (int64_t &axis : axes)
    axis = axisOf(a, axis);
  std::ranges::sort(axes);
  if (std::ranges::adjacent_find(axes) != axes.end())
    fail("an axis of the reduction is repeated");

  rules::Shape shape;
  std::vector<std::string> indices;
  for (int64_t axis = 0; int64_t extent : a->shape()) {
    bool isReduced = std::ranges::binary_search(axes, axis);
    if (isReduced && extent == 0 && (name == "min" || name == "max"))
      fail("an empty array has no ", name);
    indices.push_back(isReduced ? concat("r", axis)
                                : concat("i", shape.size()));
    if (!isReduced)
      shape.append(extent);
    ++axis;
  }
  std::string fields = members([&](JsonWriter &json) {
    json.key("expr").array([&] {
      json.value("reduce");
      json.value(name);
      json.array(axes, [&](int64_t axis) {
        json.tuple(indices[axis], 0, a->shape()[axis]);
      });
      json.array([&] {
        json.value("at");
        json.value(0);
        for (const std::string &each : indices)
          json.value(each);
      });
    });
  });
  return createOperation("map", fields,
                         rules::ArrayType(loop.resultType, shape), {a});
}

NodeRef assign(const NodeRef &a, rules::IndexEntries entries,
               const NodeRef &value) {
  return createOperation("assign", indexField(entries),
                         rules::inferAssign(a->type(), value->type(), entries),
                         {a, value});
}

NodeRef scatter(const NodeRef &a, const NodeRef &indices, const NodeRef &values,
                bool adds) {
  return createOperation(
      "scatter", member("combine", adds ? "add" : "replace"),
      rules::inferScatter(a->type(), indices->type(), values->type()),
      {a, indices, values});
}

NodeRef cumsum(const NodeRef &a, int64_t axis) {
  axis = axisOf(a, axis);
  return createOperation("cumsum", member("axis", axis),
                         rules::inferCumsum(a->type(), axis), {a});
}

NodeRef argExtreme(const NodeRef &a, int64_t axis, bool isMax) {
  axis = axisOf(a, axis);
  return createOperation(isMax ? "argmax" : "argmin", member("axis", axis),
                         rules::inferArgExtremum(a->type(), axis), {a});
}

} // namespace dagplan::array
