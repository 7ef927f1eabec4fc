#include "NodeImporter.h"
#include "Faults.h"
#include "ListConstant.h"
#include "NumpySyntax.h"

#include "dagplan/Dialect/Dag/Inference.h"
#include "dagplan/Support/Npy.h"
#include "dagplan/Support/Spelling.h"

#include <set>

using namespace mlir;

namespace dagplan::importer {
namespace {

constexpr size_t anyNumber = SIZE_MAX;

Array copyConstant(const GraphText &graph, const std::string &key) {
  auto found = graph.constants.find(key);
  if (found == graph.constants.end())
    fail("the constant '", key, "' was not given",
         didYouMean(key, llvm::make_first_range(graph.constants)));
  const auto &[dtype, shape, bytes] = found->second;
  // A caller's bools may be any byte, as a file's may.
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

class NodeBuilder {
public:
  NodeBuilder(OpBuilder &builder, GraphFile &file, Node &node)
      : builder(builder), file(file), node(node), fields(node.fields),
        operands(node.operands) {}

  Operation *build() {
    struct Kind {
      StringRef name;
      size_t minOperands, maxOperands;
      Operation *(NodeBuilder::*build)();
    };
    static constexpr auto kinds = std::to_array<Kind>({
        {"map", 0, anyNumber, &NodeBuilder::buildMap},
        {"index", 1, anyNumber, &NodeBuilder::buildIndex},
        {"einsum", 1, anyNumber, &NodeBuilder::buildEinsum},
        {"reshape", 1, 1, &NodeBuilder::buildReshape},
        {"input", 0, 0, &NodeBuilder::buildInput},
        {"constant", 0, 0, &NodeBuilder::buildConstant},
        {"size", 0, 0, &NodeBuilder::buildSize},
        {"step", 0, 0, &NodeBuilder::buildStep},
        {"stack", 1, anyNumber, &NodeBuilder::buildStack},
        {"concatenate", 1, anyNumber, &NodeBuilder::buildConcatenate},
        {"roll", 1, 1, &NodeBuilder::buildRoll},
        {"transpose", 1, 1, &NodeBuilder::buildTranspose},
        {"update", 3, 3, &NodeBuilder::buildUpdate},
        {"csr_matmul", 4, 4, &NodeBuilder::buildCsrMatmul},
        {"recv", 0, 0, &NodeBuilder::buildRecv},
        {"send", 1, 2, &NodeBuilder::buildSend},
        {"extern", 0, anyNumber, &NodeBuilder::buildExtern},
        {"call", 0, anyNumber, &NodeBuilder::buildCall},
        {"result", 1, 1, &NodeBuilder::buildResult},
    });
    StringRef name = fields.string("op");
    const Kind *kind = std::ranges::find(kinds, name, &Kind::name);
    if (kind == kinds.end())
      fail("invalid_graph: unknown op '", name, "'",
           didYouMean(name, llvm::map_range(kinds, std::mem_fn(&Kind::name))));
    if (operands.size() < kind->minOperands)
      fail("'", name, "' needs ", kind->minOperands, " args, but has ",
           operands.size(), fields.misspellingOf("args"));
    if (operands.size() > kind->maxOperands)
      fail("'", name, "' takes at most ", kind->maxOperands, " args, but has ",
           operands.size());
    return (this->*kind->build)();
  }

private:
  template <typename Op, typename... Args>
  Operation *create(Args &&...args) {
    return Op::create(builder, node.location, std::forward<Args>(args)...);
  }

  RankedTensorType typeOf(ArrayRef<int64_t> shape, DType dtype) {
    // Most nodes have an operand's type, which spares a search of the context.
    for (Value operand : operands)
      if (auto type = dyn_cast<RankedTensorType>(operand.getType());
          type && type.getShape() == shape && dag::dtypeOf(operand) == dtype)
        return type;
    return orFail(dag::arrayType(builder.getContext(), shape, dtype));
  }

  RankedTensorType declaredType() {
    if (!node.shape || !node.dtype)
      fail("'", fields.string("op"), "' needs a shape and a dtype",
           fields.misspellingOf(node.shape ? "dtype" : "shape"));
    return typeOf(*node.shape, *node.dtype);
  }

  size_t inputAxes() const { return dag::shapeOf(operands.front()).size(); }

  int64_t axisAmong(size_t axes) const {
    return normaliseAxis(fields.integer("axis"), axes);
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
        typeOf(array.shape, array.dtype),
        dag::DataAttr::get(builder.getContext(), array.dtype,
                           StringRef(array.bytes.data(), array.bytes.size())));
  }

  Operation *buildInput() {
    StringAttr role;
    if (fields.find("role"))
      role = builder.getStringAttr(fields.string("role"));
    return create<dag::InputOp>(declaredType(), fields.string("name"), role);
  }

  Operation *buildSize() {
    StringRef name = fields.string("name");
    auto given = file.sizes.find(name.str());
    if (given == file.sizes.end())
      fail("the size '", name, "' has no value; give --size ", name, "=VALUE",
           Spelling(name, sizesWithoutNode(file)).didYouMeanItBy());
    return create<dag::SizeOp>(typeOf({}, DType::Int64), name, given->second);
  }

  Operation *buildStep() {
    return create<dag::StepOp>(typeOf({}, DType::Int64));
  }

  Operation *buildMap() {
    RankedTensorType type = declaredType();
    return create<dag::MapOp>(
        type, operands,
        file.exprs.translate(fields.get("expr"), operands, type));
  }

  Operation *buildEinsum() {
    std::string spec = normaliseEinsumSpec(fields.string("spec"), operands);
    return create<dag::EinsumOp>(orFail(dag::inferEinsum(operands, spec)),
                                 operands, spec);
  }

  Operation *buildStack() {
    int64_t axis = axisAmong(inputAxes() + 1);
    return create<dag::StackOp>(orFail(dag::inferStack(operands, axis)),
                                operands, axis);
  }

  Operation *buildConcatenate() {
    int64_t axis = axisAmong(inputAxes());
    return create<dag::ConcatenateOp>(
        orFail(dag::inferConcatenate(operands, axis)), operands, axis);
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
      axis = normaliseAxis(axis, inputAxes());
    return create<dag::TransposeOp>(
        orFail(dag::inferTranspose(operands[0], axes)), operands[0], axes);
  }

  Operation *buildReshape() {
    if (!node.shape)
      fail("'reshape' needs a shape");
    resolveUnknownExtent(*node.shape, dag::sizeOf(operands[0]));
    StringRef order = fields.string("order", "C");
    if (order != "C" && order != "F")
      failExpected("order", R"("C" or "F")", fields.get("order"));
    return create<dag::ReshapeOp>(
        orFail(dag::inferReshape(operands[0], *node.shape)), operands[0],
        order == "F");
  }

  Operation *buildIndex() {
    ArrayAttr index = normaliseIndex(builder, fields.list("index"), operands);
    return create<dag::IndexOp>(orFail(dag::inferIndex(operands, index)),
                                operands[0], ValueRange(operands).drop_front(),
                                index);
  }

  Operation *buildUpdate() {
    int64_t axis = axisAmong(inputAxes());
    return create<dag::UpdateOp>(
        orFail(dag::inferUpdate(operands[0], operands[1], operands[2], axis)),
        operands[0], operands[1], operands[2], axis);
  }

  Operation *buildCsrMatmul() {
    return create<dag::CsrMatmulOp>(
        orFail(dag::inferCsrMatmul(operands[0], operands[1], operands[2],
                                   operands[3])),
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
    return create<dag::ResultOp>(orFail(dag::inferResult(callee, name)),
                                 operands[0], name);
  }

  OpBuilder &builder;
  GraphFile &file;
  Node &node;
  const Fields &fields;
  SmallVector<Value> &operands;
};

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
  for (StringRef name : {dag::labelMark.name, dag::layoutMark.name,
                         dag::placementMark.name, dag::stagingMark.name}) {
    StringRef key = name.split('.').second;
    if (const Json *value = fields.find(key))
      op->setDiscardableAttr(name, toAttribute(builder, *value, key));
  }
}

} // namespace

Operation *importNode(OpBuilder &builder, GraphFile &file, Node &node) {
  Operation *op = NodeBuilder(builder, file, node).build();
  checkDeclaredType(op, node);
  carryOptionalFields(builder, node.fields, op);
  return op;
}

} // namespace dagplan::importer
