#include "NumpySyntax.h"
#include "Fields.h"

#include "dagplan/Dialect/Dag/Einsum.h"
#include "dagplan/Dialect/Dag/Indexing.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace dagplan::importer {
namespace {

constexpr StringLiteral ellipsis = "...";
/// In the order of an implicit result.
constexpr StringLiteral letters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

std::string replaceEllipsis(StringRef labels, StringRef replacement) {
  auto [before, after] = labels.split(ellipsis);
  return labels.contains(ellipsis) ? concat(before, replacement, after)
                                   : labels.str();
}

/// As Python's `slice.indices`, but giving a count in place of the stop.
std::array<int64_t, 3> normaliseSlice(const Json &slice, int64_t extent) {
  ArrayRef<Json> parts = slice.asList();
  if (parts.size() != 2 && parts.size() != 3)
    failExpected("a slice", "[start, stop, step]", slice);
  auto part = [&](size_t k) -> std::optional<int64_t> {
    if (k >= parts.size() || parts[k].is(Json::Kind::Null))
      return std::nullopt;
    return std::clamp(toInteger(parts[k], "a slice"), -extent - 1, extent + 1);
  };
  int64_t step = part(2).value_or(1);
  if (step == 0)
    fail("a slice's step cannot be 0");
  int64_t lowest = step > 0 ? 0 : -1;
  int64_t highest = extent + lowest;
  auto bound = [&](size_t k, int64_t fallback) {
    std::optional<int64_t> given = part(k);
    if (!given)
      return fallback;
    return std::clamp(*given < 0 ? *given + extent : *given, lowest, highest);
  };
  int64_t start = bound(0, step > 0 ? lowest : highest);
  int64_t stop = bound(1, step > 0 ? highest : lowest);
  int64_t distance = step > 0 ? stop - start : start - stop;
  if (distance <= 0)
    return {0, 0, 1};
  int64_t count = ((distance - 1) / std::abs(step)) + 1;
  return {start, count, count == 1 ? 1 : step};
}

} // namespace

int64_t normaliseAxis(int64_t axis, size_t axes) {
  auto count = static_cast<int64_t>(axes);
  if (axis < -count || axis >= count)
    fail("axis ", axis, " is out of range for ", axes, " axes");
  return axis < 0 ? axis + count : axis;
}

std::string normaliseEinsumSpec(StringRef spec, ValueRange inputs) {
  std::string compact = spec.str();
  std::erase(compact, ' ');
  dag::EinsumLabels labels = dag::parseEinsumSpec(compact);

  SmallVector<size_t> hiddenAxes(labels.operands.size());
  for (auto [hidden, operand, input] :
       llvm::zip(hiddenAxes, labels.operands, inputs)) {
    size_t available = dag::shapeOf(input).size() + ellipsis.size();
    if (operand.contains(ellipsis) && available > operand.size())
      hidden = available - operand.size();
  }
  size_t broadcastAxes = *llvm::max_element(hiddenAxes);
  std::string broadcast;
  for (char letter : letters)
    if (broadcast.size() < broadcastAxes && !spec.contains(letter))
      broadcast += letter;

  SmallVector<std::string> operands;
  for (auto [operand, hidden] : llvm::zip(labels.operands, hiddenAxes))
    operands.push_back(
        replaceEllipsis(operand, StringRef(broadcast).take_back(hidden)));
  std::string result = replaceEllipsis(labels.result, broadcast);
  if (!StringRef(compact).contains("->")) {
    result = broadcast;
    llvm::copy_if(letters, std::back_inserter(result),
                  [&](char letter) { return spec.count(letter) == 1; });
  } else if (broadcastAxes > 0 && !labels.result.contains(ellipsis)) {
    fail("the result of '", spec, "' lacks the '...' of its operands");
  }
  return concat(llvm::join(operands, ","), "->", result);
}

void resolveUnknownExtent(MutableArrayRef<int64_t> shape, int64_t size) {
  if (llvm::count(shape, -1) != 1)
    return;
  int64_t rest = size;
  for (int64_t extent : shape) {
    if (extent == -1)
      continue;
    if (extent <= 0 || rest % extent != 0)
      fail("cannot reshape ", size, " elements to ", describeShape(shape));
    rest /= extent;
  }
  *llvm::find(shape, -1) = rest;
}

ArrayAttr normaliseIndex(Builder &builder, ArrayRef<Json> index,
                         SmallVectorImpl<Value> &operands) {
  Value input = operands.front();
  ArrayRef<int64_t> shape = dag::shapeOf(input);
  if (index.size() > shape.size())
    fail(index.size(), " indices for an array of shape ", describeShape(shape));
  size_t given = operands.size();
  SmallVector<Attribute> entries;
  for (auto [entry, extent] : llvm::zip(index, shape)) {
    if (entry.is(Json::Kind::List)) {
      entries.push_back(
          builder.getDenseI64ArrayAttr(normaliseSlice(entry, extent)));
    } else if (entry.is(Json::Kind::String)) {
      std::optional<unsigned> k =
          dag::indexOperand(builder.getStringAttr(entry.asString()));
      if (!k || *k >= given)
        failExpected("index", concat("\"$k\" with k below ", given), entry);
      entries.push_back(
          builder.getStringAttr(concat("$", *k == 0 ? operands.size() : *k)));
      if (*k == 0)
        operands.push_back(input);
    } else {
      int64_t position = toInteger(entry, "index");
      bool wraps = position < 0 && position >= -extent;
      entries.push_back(
          builder.getI64IntegerAttr(wraps ? position + extent : position));
    }
  }
  for (int64_t extent : shape.drop_front(index.size()))
    entries.push_back(builder.getDenseI64ArrayAttr({0, extent, 1}));
  return builder.getArrayAttr(entries);
}

} // namespace dagplan::importer
