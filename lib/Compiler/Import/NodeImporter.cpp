// The table of the kinds of nodes, and for each kind the code that reads its
// fields.

#include "NodeImporter.h"
#include "ListConstant.h"

#include "dagplan/Dialect/Dag/Inference.h"
#include "dagplan/Rules/ArrayOps.h"
#include "dagplan/Rules/EinsumSpec.h"
#include "dagplan/Support/Npy.h"
#include "dagplan/Support/Spelling.h"

#include <set>

using namespace mlir;

namespace dagplan::importer {
namespace {

Array copyConstant(const GraphText &graph, const std::string &key) {
  auto found = graph.constants.find(key);
  if (found == graph.constants.end())
    fail("the constant '", key, "' was not given",
         didYouMean(key, llvm::make_first_range(graph.constants)));
  const auto &[dtype, shape, bytes] = found->second;
  // Decoding turns any nonzero byte of a bool into 1, as it does for an
  // archive.
  return npy::decode({dtype, shape}, {bytes.begin(), bytes.end()});
}

std::set<std::string> sizesWithoutNode(const GraphFile &file) {
  auto given = llvm::make_first_range(file.sizes);
  std::set<std::string> names(given.begin(), given.end());
  for (const Json &node : file.nodes)
    if (const Json *name = Fields(node, "a node").find("name");
        name && name->is(Json::Kind::String))
      names.erase(name->asString().str());
  return names;
}

rules::Slice readSlice(const Json &slice, int64_t extent) {
  ArrayRef<Json> parts = slice.asList();
  if (parts.size() != 2 && parts.size() != 3)
    failExpected("a slice", "[start, stop, step]", slice);
  std::array<std::optional<int64_t>, 3> given;
  for (auto [part, value] : llvm::zip(parts, given))
    if (!part.is(Json::Kind::Null))
      value = toInteger(part, "a slice");
  return rules::normaliseSlice(given[0], given[1], given[2], extent);
}

/// Has one `build` method for each kind of node. A method may assume the number
/// of operands that its row of `nodeKinds` allows.
class NodeBuilder {
public:
  NodeBuilder(OpBuilder &builder, GraphFile &file, Node &node)
      : builder(builder), file(file), node(node), fields(node.fields),
        operands(node.operands) {}

  template <typename Op, typename... Args>
  Operation *create(Args &&...args) {
    return Op::create(builder, node.location, std::forward<Args>(args)...);
  }

  RankedTensorType tensorOf(rules::TypeRef wanted) {
    // Most nodes have an operand's type, which spares a search of the context.
    for (Value operand : operands)
      if (auto type = dyn_cast<RankedTensorType>(operand.getType());
          type && llvm::equal(type.getShape(), wanted.shape) &&
          dag::dtypeOf(operand) == wanted.dtype)
        return type;
    return dag::tensorType(builder.getContext(), {wanted.dtype, wanted.shape});
  }

  RankedTensorType declaredType() {
    if (!node.shape || !node.dtype)
      fail("'", fields.string("op"), "' needs a shape and a dtype",
           fields.misspellingOf(node.shape ? "dtype" : "shape"));
    return tensorOf({*node.dtype, *node.shape});
  }

  rules::TypeRef operandType(size_t k) const {
    return dag::typeOf(operands[k]);
  }
  size_t inputAxes() const { return dag::shapeOf(operands.front()).size(); }

  int64_t axisAmong(size_t axes) const {
    return rules::normaliseAxis(fields.integer("axis"), axes);
  }

  Attribute tag() {
    const Json &tag = fields.get("tag");
    if (tag.is(Json::Kind::String))
      return builder.getStringAttr(tag.asString());
    return builder.getI64IntegerAttr(toInteger(tag, "tag"));
  }

  template <typename Op>
  Operation *createCall(const llvm::StringMap<Operation *> &table,
                        StringRef key) {
    Operation *callee = table.lookup(fields.string(key));
    if (!callee)
      fail("there is no ", key, " '", fields.string(key), "'",
           didYouMean(fields.string(key), table.keys()));
    Operation *call = create<Op>(builder.getType<dag::ResultsType>(), operands,
                                 FlatSymbolRefAttr::get(callee));
    file.callees[call->getResult(0)] = callee;
    return call;
  }

  Array readConstant() {
    const Json *value = fields.find("value");
    if (static_cast<bool>(value) == static_cast<bool>(fields.find("key")))
      fail("a constant has either a key or a value",
           fields.misspellingOf("value"));
    if (!value) {
      std::string key = fields.string("key").str();
      if (file.text && (!file.data || file.text->constants.contains(key)))
        return copyConstant(*file.text, key);
      if (!file.data)
        fail("the constant has a key, but the graph has no field 'data'");
      return file.data->read(key);
    }
    Array array = readListConstant(*value, node.dtype);
    // Nested lists cannot show the extents after an empty axis.
    if (array.bytes.empty() && node.shape &&
        ArrayRef(*node.shape).take_front(array.shape.size()) ==
            ArrayRef(array.shape))
      array.shape.assign(node.shape->begin(), node.shape->end());
    return array;
  }

  Operation *buildConstant() {
    Array array = readConstant();
    return create<dag::ConstantOp>(
        tensorOf({array.dtype, array.shape}),
        dag::DataAttr::get(builder.getContext(), array.dtype,
                           StringRef(array.bytes.data(), array.bytes.size())));
  }

  Operation *buildInput() {
    StringAttr role;
    if (fields.find("role"))
      role = builder.getStringAttr(fields.string("role"));
    Operation *input =
        create<dag::InputOp>(declaredType(), fields.string("name"), role);
    if (fields.find("rows"))
      dag::rowsMark.set(input, builder.getStringAttr(fields.string("rows")));
    if (const Json *isSame = fields.find("same_on_all_ranks");
        isSame && toBool(*isSame, "same_on_all_ranks"))
      dag::sameOnAllRanksMark.set(input, builder.getUnitAttr());
    return input;
  }

  Operation *buildSize() {
    StringRef name = fields.string("name");
    auto given = file.sizes.find(name.str());
    if (given == file.sizes.end())
      fail("the size '", name, "' has no value; give --size ", name, "=VALUE",
           Spelling(name, sizesWithoutNode(file)).didYouMeanItBy());
    return create<dag::SizeOp>(tensorOf({DType::Int64}), name, given->second);
  }

  Operation *buildStep() {
    return create<dag::StepOp>(tensorOf({DType::Int64}));
  }

  Operation *buildMap() {
    RankedTensorType type = declaredType();
    return create<dag::MapOp>(
        type, operands,
        file.exprs.translate(fields.get("expr"), operands, type));
  }

  Operation *buildEinsum() {
    auto types = dag::typesOf(operands);
    std::string spec = rules::normaliseEinsumSpec(fields.string("spec"), types);
    return create<dag::EinsumOp>(tensorOf(rules::inferEinsum(types, spec)),
                                 operands, spec);
  }

  Operation *buildStack() {
    int64_t axis = axisAmong(inputAxes() + 1);
    return create<dag::StackOp>(
        tensorOf(rules::inferStack(dag::typesOf(operands), axis)), operands,
        axis);
  }

  Operation *buildConcatenate() {
    int64_t axis = axisAmong(inputAxes());
    return create<dag::ConcatenateOp>(
        tensorOf(rules::inferConcatenate(dag::typesOf(operands), axis)),
        operands, axis);
  }

  Operation *buildRoll() {
    int64_t axis = axisAmong(inputAxes());
    int64_t extent = std::max<int64_t>(dag::shapeOf(operands[0])[axis], 1);
    return create<dag::RollOp>(operands[0].getType(), operands[0],
                               llvm::mod(fields.integer("shift"), extent),
                               axis);
  }

  Operation *buildTranspose() {
    SmallVector<int64_t> axes = toIntegers(fields.get("axes"), "axes");
    for (int64_t &axis : axes)
      axis = rules::normaliseAxis(axis, inputAxes());
    return create<dag::TransposeOp>(
        tensorOf(rules::inferTranspose(operandType(0), axes)), operands[0],
        axes);
  }

  Operation *buildReshape() {
    if (!node.shape)
      fail("'reshape' needs a shape");
    rules::resolveUnknownExtent(*node.shape, dag::sizeOf(operands[0]));
    StringRef order = fields.string("order", "C");
    if (order != "C" && order != "F")
      failExpected("order", R"("C" or "F")", fields.get("order"));
    return create<dag::ReshapeOp>(
        tensorOf(rules::inferReshape(operandType(0), *node.shape)), operands[0],
        order == "F");
  }

  /// In the dialect an index array follows the input, so "$0" adds the input as
  /// a further operand. `given` counts the operands before any such addition.
  Attribute readIndexEntry(const Json &entry, int64_t extent, size_t given) {
    if (entry.is(Json::Kind::List)) {
      auto [start, count, step] = readSlice(entry, extent);
      return builder.getDenseI64ArrayAttr({start, count, step});
    }
    if (!entry.is(Json::Kind::String))
      return builder.getI64IntegerAttr(
          rules::normalisePosition(toInteger(entry, "index"), extent));
    std::optional<unsigned> k =
        dag::indexOperand(builder.getStringAttr(entry.asString()));
    if (!k || *k >= given)
      failExpected("index", concat("\"$k\" with k below ", given), entry);
    if (*k == 0) {
      k = operands.size();
      operands.push_back(operands.front());
    }
    return builder.getStringAttr(concat("$", *k));
  }

  ArrayAttr readIndex() {
    ArrayRef<Json> written = fields.list("index");
    ArrayRef<int64_t> shape = dag::shapeOf(operands[0]);
    if (written.size() > shape.size())
      fail(written.size(), " indices for an array of shape ",
           describeShape(shape));
    size_t given = operands.size();
    SmallVector<Attribute> entries;
    for (auto [axis, extent] : llvm::enumerate(shape))
      entries.push_back(axis < written.size()
                            ? readIndexEntry(written[axis], extent, given)
                            : builder.getDenseI64ArrayAttr({0, extent, 1}));
    return builder.getArrayAttr(entries);
  }

  Operation *buildIndex() {
    ArrayAttr index = readIndex();
    return create<dag::IndexOp>(
        tensorOf(rules::inferIndex(dag::typesOf(operands),
                                   dag::indexEntries(index))),
        operands[0], ValueRange(operands).drop_front(), index);
  }

  Operation *buildUpdate() {
    int64_t axis = axisAmong(inputAxes());
    return create<dag::UpdateOp>(
        tensorOf(rules::inferUpdate(operandType(0), operandType(1),
                                    operandType(2), axis)),
        operands[0], operands[1], operands[2], axis);
  }

  Operation *buildAssign() {
    ArrayAttr index = readIndex();
    return create<dag::AssignOp>(
        tensorOf(rules::inferAssign(operandType(0), operandType(1),
                                    dag::indexEntries(index))),
        operands[0], operands[1], index);
  }

  Operation *buildScatter() {
    return create<dag::ScatterOp>(
        tensorOf(rules::inferScatter(operandType(0), operandType(1),
                                     operandType(2))),
        operands[0], operands[1], operands[2], fields.string("combine"));
  }

  Operation *buildCumsum() {
    int64_t axis = axisAmong(inputAxes());
    return create<dag::CumsumOp>(
        tensorOf(rules::inferCumsum(operandType(0), axis)), operands[0], axis);
  }

  template <typename Op>
  Operation *buildArgExtremum() {
    int64_t axis = axisAmong(inputAxes());
    return create<Op>(tensorOf(rules::inferArgExtremum(operandType(0), axis)),
                      operands[0], axis);
  }

  Operation *buildCsrMatmul() {
    return create<dag::CsrMatmulOp>(
        tensorOf(rules::inferCsrMatmul(operandType(0), operandType(1),
                                       operandType(2), operandType(3))),
        operands[0], operands[1], operands[2], operands[3]);
  }

  Operation *buildRecv() {
    return create<dag::RecvOp>(declaredType(), fields.integer("source"), tag());
  }

  Operation *buildSend() {
    Value passed = operands.size() > 1 ? operands[1] : Value();
    return create<dag::SendOp>(passed ? passed.getType() : Type(), operands[0],
                               passed, fields.integer("dest"), tag());
  }

  Operation *buildExtern() {
    return createCall<dag::ExternOp>(file.kernels, "kernel");
  }

  Operation *buildCall() {
    return createCall<dag::CallOp>(file.functions, "function");
  }

  Operation *buildResult() {
    Operation *callee = file.callees.lookup(operands[0]);
    if (!callee)
      fail("a result reads an extern or a call");
    StringRef name = fields.string("name");
    return create<dag::ResultOp>(dag::inferResult(callee, name), operands[0],
                                 name);
  }

private:
  OpBuilder &builder;
  GraphFile &file;
  Node &node;
  const Fields &fields;
  SmallVector<Value> &operands;
};

/// A kind of node, which the field `op` names.
struct NodeKind {
  StringRef name;
  size_t minOperands, maxOperands;
  /// The fields that it has besides those of every node.
  std::array<StringRef, 4> fields;
  Operation *(NodeBuilder::*build)();
};

constexpr size_t anyNumber = SIZE_MAX;

/// The search is linear, so the commonest kinds come first.
constexpr auto nodeKinds = std::to_array<NodeKind>({
    {"map", 0, anyNumber, {"expr"}, &NodeBuilder::buildMap},
    {"index", 1, anyNumber, {"index"}, &NodeBuilder::buildIndex},
    {"einsum", 1, anyNumber, {"spec"}, &NodeBuilder::buildEinsum},
    {"reshape", 1, 1, {"order"}, &NodeBuilder::buildReshape},
    {"input",
     0,
     0,
     {"name", "role", "rows", "same_on_all_ranks"},
     &NodeBuilder::buildInput},
    {"constant", 0, 0, {"key", "value"}, &NodeBuilder::buildConstant},
    {"size", 0, 0, {"name"}, &NodeBuilder::buildSize},
    {"step", 0, 0, {}, &NodeBuilder::buildStep},
    {"stack", 1, anyNumber, {"axis"}, &NodeBuilder::buildStack},
    {"concatenate", 1, anyNumber, {"axis"}, &NodeBuilder::buildConcatenate},
    {"roll", 1, 1, {"shift", "axis"}, &NodeBuilder::buildRoll},
    {"transpose", 1, 1, {"axes"}, &NodeBuilder::buildTranspose},
    {"update", 3, 3, {"axis"}, &NodeBuilder::buildUpdate},
    {"assign", 2, 2, {"index"}, &NodeBuilder::buildAssign},
    {"scatter", 3, 3, {"combine"}, &NodeBuilder::buildScatter},
    {"cumsum", 1, 1, {"axis"}, &NodeBuilder::buildCumsum},
    {"argmin", 1, 1, {"axis"}, &NodeBuilder::buildArgExtremum<dag::ArgminOp>},
    {"argmax", 1, 1, {"axis"}, &NodeBuilder::buildArgExtremum<dag::ArgmaxOp>},
    {"csr_matmul", 4, 4, {}, &NodeBuilder::buildCsrMatmul},
    {"recv", 0, 0, {"source", "tag"}, &NodeBuilder::buildRecv},
    {"send", 1, 2, {"dest", "tag"}, &NodeBuilder::buildSend},
    {"extern", 0, anyNumber, {"kernel"}, &NodeBuilder::buildExtern},
    {"call", 0, anyNumber, {"function"}, &NodeBuilder::buildCall},
    {"result", 1, 1, {"name"}, &NodeBuilder::buildResult},
});

const NodeKind &checkedKind(const Node &node) {
  StringRef name = node.fields.string("op");
  const NodeKind *kind = std::ranges::find(nodeKinds, name, &NodeKind::name);
  if (kind == nodeKinds.end())
    fail("invalid_graph: unknown op '", name, "'",
         didYouMean(name,
                    llvm::map_range(nodeKinds, std::mem_fn(&NodeKind::name))));
  size_t count = node.operands.size();
  if (count < kind->minOperands)
    fail("'", name, "' needs ", kind->minOperands, " args, but has ", count,
         node.fields.misspellingOf("args"));
  if (count > kind->maxOperands)
    fail("'", name, "' takes at most ", kind->maxOperands, " args, but has ",
         count);
  return *kind;
}

void checkDeclaredType(Operation *op, const Node &node) {
  if (op->getNumResults() == 0 || dag::hasNamedResults(op))
    return;
  Value value = op->getResult(0);
  ArrayRef<int64_t> shape = node.shape ? *node.shape : dag::shapeOf(value);
  DType dtype = node.dtype.value_or(dag::dtypeOf(value));
  if (shape != dag::shapeOf(value) || dtype != dag::dtypeOf(value))
    fail("the result is ", dag::describeType(value.getType()),
         ", but is declared as ", describeArray(dtype, shape));
}

void carryOptionalFields(Builder &builder, const Fields &fields,
                         Operation *op) {
  if (const Json *stored = fields.find("stored");
      stored && toBool(*stored, "stored"))
    dag::storedMark.set(op, builder.getUnitAttr());
  if (const Json *label = fields.find("label");
      label && label->is(Json::Kind::String))
    dag::labelMark.set(op, builder.getStringAttr(label->asString()));
  if (const Json *spec = fields.find("placement"))
    dag::placementMark.set(op, builder.getStringAttr(toString(
                                   *spec, "placement: malformed spec")));
  if (const Json *layout = fields.find("layout"))
    dag::layoutMark.set(
        op, dag::LayoutAttr::from(toAttribute(builder, *layout, "layout")));
  if (const Json *staging = fields.find("staging"))
    dag::stagingMark.set(
        op, dag::StagingAttr::from(toAttribute(builder, *staging, "staging")));
}

} // namespace

Operation *importNode(OpBuilder &builder, GraphFile &file, Node &node) {
  Operation *op =
      std::invoke(checkedKind(node).build, NodeBuilder(builder, file, node));
  checkDeclaredType(op, node);
  carryOptionalFields(builder, node.fields, op);
  return op;
}

std::optional<ArrayRef<StringRef>> fieldsOfOp(StringRef op) {
  const NodeKind *kind = std::ranges::find(nodeKinds, op, &NodeKind::name);
  if (kind == nodeKinds.end())
    return std::nullopt;
  return kind->fields;
}

} // namespace dagplan::importer
