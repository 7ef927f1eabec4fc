// Writes the sentences of the error for each kind of op that can be an origin.

#include "Describe.h"

#include "MapEvaluator.h"
#include "dagplan/Compiler/Scalar/Evaluate.h"
#include "dagplan/Dialect/Plan/LocationNotes.h"
#include "dagplan/Support/Fail.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace dagplan::origin {
namespace {

Location withoutCallers(Location location) {
  auto site = dyn_cast<CallSiteLoc>(location);
  return site ? site.getCallee() : location;
}

/// A node's `loc` is a source line, which the lines of its callers may follow.
std::pair<StringRef, StringRef> linesOf(Location location) {
  StringAttr text = plan::sourceOf(withoutCallers(location)).line;
  return (text ? text.getValue() : "").split('\n');
}

std::string nameNode(Location location) {
  StringRef id = dag::nodeId(withoutCallers(location));
  StringRef line = linesOf(location).first;
  return concat(id.empty() ? "a node" : concat("node '", id, "'"),
                line.empty() ? "" : concat(" (", line, ")"));
}

/// Returns a line for each caller, with a line break before each.
std::string listCallers(Location location) {
  std::string text;
  for (StringRef line : llvm::split(linesOf(location).second, '\n'))
    if (!line.empty())
      text += concat("\n    ", line);
  while (auto site = dyn_cast<CallSiteLoc>(location)) {
    location = site.getCaller();
    text += concat("\n    called by ", nameNode(location));
  }
  return text;
}

/// The ops that one node has become follow each other, and the last is the
/// node.
bool isPartialResult(Operation *op) {
  return op->getNextNode()->getLoc() == op->getLoc();
}

Operation *firstReaderOf(Operation *op) {
  Operation *first = nullptr;
  for (Operation *user : op->getUsers())
    if (!isa<dag::OutputsOp>(user) && (!first || user->isBeforeInBlock(first)))
      first = user;
  return first;
}

/// Gives an operand's value at the element of the result if it has one, and
/// otherwise its shape.
std::string describeOperand(dag::ParamAttr param, const Values &values,
                            ArrayRef<int64_t> shape, int64_t element) {
  StringRef name = param.getName().getValue();
  if (values.shape.empty())
    element = 0;
  else if (values.shape != shape)
    return concat("'", name, "' is ",
                  describeArray(values.dtype, values.shape));
  std::string value =
      isInexact(values.dtype)
          ? describeInexact(values.dtype, values.at(element))
          : concat(
                scalar::ConstantArray{values.dtype, {}, values.bytes}.element(
                    element));
  return concat(describeElementOf(values.shape, element), "'", name, "' is ",
                value);
}

/// Returns what the kernel did, and a sentence about its operands.
std::pair<std::string, std::string>
describeExternCall(ExternCalls &calls, dag::ExternOp op,
                   ArrayRef<ValuesRef> operands, Origin origin) {
  std::vector<ValuesRef> results = calls.call(op, operands, origin);
  size_t k = 0;
  int64_t element = origin.element;
  for (; element >= results[k]->size(); ++k)
    element -= results[k]->size();
  const Values &result = *results[k];
  dag::KernelOp kernel = calls.kernelOf(op);
  SmallVector<std::string> values;
  for (auto [param, operand] :
       llvm::zip_equal(kernel.getOperandParams(), operands))
    values.push_back(describeOperand(param, *operand, result.shape, element));
  return {concat("the external kernel '", kernel.getNameInGraph(), "' wrote ",
                 describeInexact(result.dtype, result.at(element)), " to ",
                 describeElementOf(result.shape, element), "'",
                 calls.resultsOf(op)[k].getName().getValue(), "'"),
          values.empty() ? ""
                         : concat("\n  Among its operands, ",
                                  llvm::join(values, ", "), ".")};
}

} // namespace

std::string Describer::nameOf(const std::string &key,
                              const std::string &usual) const {
  auto other = names.find(key);
  return other == names.end() ? usual : other->second;
}

std::string Describer::describeRank(int64_t rank) const {
  std::string usual = concat("rank ", rank);
  return "on " + nameOf(usual, usual);
}

std::string Describer::describeStep() const {
  return "in " + nameOf("step", concat("step ", step.number));
}

std::string Describer::describeResult(const runtime::FailedRank &rank,
                                      const runtime::BadResult &result,
                                      int64_t element) const {
  const ArrayView &array = result.array;
  return concat(
      describeElementOf(array.shape, element),
      nameOf(concat("output '", result.output, "'"), result.description),
      " is ",
      describeInexact(array.dtype,
                      inexactAt(array.dtype, array.bytes.data(), element)),
      " ", describeRank(rank.rank));
}

std::string Describer::describeOp(Operation *op,
                                  std::optional<int64_t> element) const {
  std::string text =
      element ? describeElementOf(dag::shapeOf(op->getResult(0)), *element)
              : "";
  if (auto input = dyn_cast<dag::InputOp>(op)) {
    std::string usual = concat("input '", input.getName(), "'");
    return text + nameOf(usual, usual);
  }
  if (isa<dag::ConstantOp>(op))
    return concat(text, "the ", dag::describeType(op->getResult(0).getType()),
                  " constant ", nameNode(op->getLoc()));
  if (StringRef kind = kinds.lookup(op->getLoc()); !kind.empty())
    text += concat(element && isPartialResult(op) ? "a partial result of " : "",
                   "the ", kind, " ");
  return text + nameNode(op->getLoc());
}

std::string Describer::describeOrigin(RankReplay &replay, Mailbox &mailbox,
                                      Origin origin) const {
  Operation *op = replay.opAt(origin);
  bool isGiven = isa<dag::InputOp, dag::ConstantOp>(op);
  SmallVector<std::pair<Value, Selection>> needed;
  // Computing the op's element gives the operands all that it reads.
  for (Value operand : op->getOperands())
    needed.emplace_back(operand, Selection::none());
  Value result = op->getResult(0);
  needed.emplace_back(result,
                      isa<dag::MapOp>(op)
                          ? Selection({origin.element}, dag::sizeOf(result))
                          : Selection());
  replay.start(needed, /*sends=*/false);
  replay.advance(mailbox);
  assert(replay.isDone() && "the mailbox keeps all messages");
  SmallVector<ValuesRef> values;
  for (Value operand : op->getOperands())
    values.push_back(replay.valuesOf(operand));
  std::string when =
      concat(", ", describeRank(origin.rank), " ", describeStep());

  if (isGiven) {
    Operation *reader = firstReaderOf(op);
    return concat(describeInexact(dag::dtypeOf(result),
                                  replay.valuesOf(result)->at(origin.element)),
                  " came in with ", describeOp(op, origin.element), when,
                  reader ? concat("\n  The first to read that array is ",
                                  describeOp(reader, std::nullopt),
                                  listCallers(reader->getLoc()))
                         : "");
  }
  if (auto external = dyn_cast<dag::ExternOp>(op)) {
    auto [deed, operands] =
        describeExternCall(replay.externCalls, external, values, origin);
    return concat(deed, " at ", nameNode(op->getLoc()), when,
                  listCallers(op->getLoc()), operands);
  }
  Event event = explainElement(cast<dag::MapOp>(op), values, origin);
  std::string text = concat(
      event.text, " in ",
      event.terms.empty() ? ""
                          : concat("term ", describeShape(event.terms), " of "),
      describeOp(op, origin.element), when, listCallers(op->getLoc()));
  if (event.infinity && event.infinity->rank == origin.rank) {
    Operation *source = replay.opAt(*event.infinity);
    text += concat("\n  The infinity came from ",
                   describeOp(source, event.infinity->element), ".");
  }
  return text;
}

} // namespace dagplan::origin
