// Matches the letters of an einsum's subscripts with the axes of its operands.

#include "dagplan/Rules/EinsumSpec.h"

#include "dagplan/Rules/Promotion.h"
#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

namespace dagplan::rules {
namespace {

constexpr std::string_view arrow = "->", ellipsis = "...";
/// The letters are in the order that NumPy gives an implicit result.
constexpr std::string_view letters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

bool isLetter(char c) {
  return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
}

bool contains(std::string_view text, auto part) {
  return text.find(part) != std::string_view::npos;
}

std::string replaceEllipsis(std::string_view labels,
                            std::string_view replacement) {
  std::string text(labels);
  if (contains(labels, ellipsis))
    text.replace(labels.find(ellipsis), ellipsis.size(), replacement);
  return text;
}

/// The extent of each letter, broadcast over the operands seen so far.
class LetterExtents {
public:
  LetterExtents() { extents.fill(unused); }

  bool has(char label) const { return isLetter(label) && of(label) != unused; }
  int64_t of(char label) const { return extents[label - 'A']; }
  size_t count() const {
    return extents.size() - std::ranges::count(extents, unused);
  }

  void addOperand(size_t position, std::string_view labels, ShapeRef shape) {
    if (!std::ranges::all_of(labels, isLetter) || labels.size() != shape.size())
      fail("operand ", position, " has shape ", describeShape(shape),
           ", and needs one letter for each axis, but the spec has '", labels,
           "'");
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      int64_t extent = shape[axis];
      int64_t &known = extents[labels[axis] - 'A'];
      if (known == unused || known == 1)
        known = extent;
      // The axes of a diagonal do not broadcast with each other.
      int64_t diagonal = shape[labels.find(labels[axis])];
      if (diagonal != extent || (known != extent && extent != 1))
        fail("'", labels.substr(axis, 1), "' has extent ", extent,
             " in operand ", position, ", but ",
             diagonal != extent ? diagonal : known, " before");
    }
  }

private:
  static constexpr int64_t unused = -1;
  std::array<int64_t, 'z' - 'A' + 1> extents;
};

} // namespace

EinsumLabels parseEinsumSpec(std::string_view spec) {
  EinsumLabels labels;
  std::string_view rest = spec.substr(0, spec.find(arrow));
  if (rest.size() < spec.size())
    labels.result = spec.substr(rest.size() + arrow.size());
  labels.operands.resize(std::ranges::count(rest, ',') + 1);
  for (std::string_view &operand : labels.operands) {
    operand = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(operand.size() + 1, rest.size()));
  }
  return labels;
}

std::string normaliseEinsumSpec(std::string_view spec, TypeRefs inputs) {
  std::string compact(spec);
  std::erase(compact, ' ');
  if (contains(compact, arrow) && !contains(compact, ellipsis))
    return compact;
  EinsumLabels labels = parseEinsumSpec(compact);

  // Each ellipsis stands for the last few of some letters that the spec lacks.
  std::vector<size_t> hiddenAxes(labels.operands.size());
  for (size_t k = 0; k < std::min(hiddenAxes.size(), inputs.size()); ++k) {
    size_t available = inputs[k].shape.size() + ellipsis.size();
    if (contains(labels.operands[k], ellipsis))
      hiddenAxes[k] =
          available - std::min(available, labels.operands[k].size());
  }
  size_t broadcastAxes = std::ranges::max(hiddenAxes);
  std::string broadcast;
  for (char letter : letters)
    if (broadcast.size() < broadcastAxes && !contains(spec, letter))
      broadcast += letter;

  std::string normal;
  for (size_t k = 0; k < hiddenAxes.size(); ++k) {
    size_t skipped =
        broadcast.size() - std::min(broadcast.size(), hiddenAxes[k]);
    normal +=
        concat(k == 0 ? "" : ",",
               replaceEllipsis(labels.operands[k], broadcast.substr(skipped)));
  }
  if (!contains(compact, arrow)) {
    normal += concat(arrow, broadcast);
    for (char letter : letters)
      if (std::ranges::count(spec, letter) == 1)
        normal += letter;
    return normal;
  }
  if (broadcastAxes > 0 && !contains(labels.result, ellipsis))
    fail("the result of '", spec, "' lacks the '...' of its operands");
  return concat(normal, arrow, replaceEllipsis(labels.result, broadcast));
}

ArrayType inferEinsum(TypeRefs inputs, std::string_view spec) {
  if (!contains(spec, arrow))
    fail("the spec '", spec, "' has no '->'");
  EinsumLabels labels = parseEinsumSpec(spec);
  if (labels.operands.size() != inputs.size())
    fail("the spec '", spec, "' is for ", labels.operands.size(),
         " operands, but there are ", inputs.size());
  LetterExtents extents;
  for (size_t k = 0; k < inputs.size(); ++k)
    extents.addOperand(k, labels.operands[k], inputs[k].shape);

  Shape shape;
  for (char label : labels.result) {
    if (!extents.has(label) || std::ranges::count(labels.result, label) > 1)
      fail("the result's '", std::string(1, label), "' in '", spec,
           "' is repeated or in no operand");
    shape.append(extents.of(label));
  }
  if (extents.count() > shape.size() + maxReductionLevels)
    fail("an einsum sums over at most ", maxReductionLevels, " letters");
  return {promoteAll(inputs, &TypeRef::dtype), shape};
}

} // namespace dagplan::rules
