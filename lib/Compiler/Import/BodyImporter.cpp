// Resolves the ids by which nodes refer to each other, sorts the nodes, and
// builds each after its operands.

#include "BodyImporter.h"
#include "LocatedError.h"
#include "NodeImporter.h"

#include "dagplan/Support/Spelling.h"
#include "dagplan/Support/TopologicalOrder.h"

using namespace mlir;

namespace dagplan::importer {
namespace {

class BodyImporter {
public:
  BodyImporter(GraphFile &file, Region &region)
      : file(file), origin(region.getLoc()),
        builder(OpBuilder::atBlockEnd(&region.emplaceBlock())) {}

  void run(const Fields &graph) {
    ArrayRef<Json> nodes = graph.list("nodes");
    file.nodes = nodes;
    entries.reserve(nodes.size());
    positions.reserve(nodes.size());
    for (const Json &node : nodes)
      declare(node);
    for (const Entry &entry : entries)
      at(entry.location, [&] { addDependencies(entry.fields); });
    TopologicalOrder sorted = sortTopologically(dependencies);
    if (!sorted.cycle.empty())
      throw LocatedError(entries[sorted.cycle.front()].location,
                         "it depends on itself: " +
                             describeCycle(sorted.cycle, [&](size_t k) {
                               return dag::nodeId(entries[k].location);
                             }));
    for (size_t position : sorted.order)
      at(entries[position].location, [&] { build(position); });
    buildOutputs(Fields(graph.get("outputs"), "outputs"));
    if (isa<dag::FunctionOp>(builder.getBlock()->getParentOp()))
      file.functionIds.insert_range(llvm::make_first_range(positions));
  }

private:
  struct Entry {
    Fields fields;
    Location location;
    Operation *op = nullptr;
  };

  /// Puts the label in the location, which survives lowering, so that the
  /// node's buffer can be named by it too.
  Location withLabel(Location place, StringRef label) {
    NamedAttrList fields(
        cast<DictionaryAttr>(cast<FusedLoc>(place).getMetadata()));
    fields.append("label", builder.getStringAttr(label));
    return builder.getFusedLoc({}, fields.getDictionary(builder.getContext()));
  }

  void declare(const Json &node) {
    Fields fields(node, "a node");
    if (!fields.find("id"))
      fail("the node at position ", entries.size(), " has no id");
    StringRef id = fields.string("id");
    StringRef loc =
        within("node", id, [&] { return fields.string("loc", ""); });
    Location place = loc.empty()
                         ? origin
                         : dag::originLocation(builder.getContext(), file.path,
                                               file.rank, loc);
    if (const Json *label = fields.find("label");
        label && label->is(Json::Kind::String))
      place = withLabel(place, label->asString());
    Location location = dag::nodeLocation(id, place);
    llvm::CachedHashStringRef key(id);
    if (id.empty() || file.functionIds.contains(key) ||
        !positions.try_emplace(key, entries.size()).second)
      throw LocatedError(location, "its id is empty, or is another node's too");
    entries.push_back({.fields = fields, .location = location});
  }

  size_t find(const Json &id, StringRef what) const {
    auto found = positions.find(llvm::CachedHashStringRef(toString(id, what)));
    if (found == positions.end())
      fail(what, ": there is no node '", id.asString(), "'",
           didYouMean(id.asString(),
                      llvm::map_range(entries, [](const Entry &entry) {
                        return entry.fields.string("id");
                      })));
    return found->second;
  }

  /// Records the operands first and the extents after them; `build` relies on
  /// that order.
  void addDependencies(const Fields &fields) {
    dependencies.addItem();
    for (const Json &operand : fields.listOrEmpty("args"))
      dependencies.addNeed(find(operand, "args"));
    for (const Json &extent : fields.listOrEmpty("shape"))
      if (extent.is(Json::Kind::String))
        dependencies.addNeed(find(extent, "shape"));
    for (const Json *extent : kernelExtents(fields))
      dependencies.addNeed(find(*extent, "its kernel's shape"));
  }

  ArrayRef<const Json *> kernelExtents(const Fields &fields) const {
    if (file.kernelExtents.empty() || fields.string("op", "") != "extern")
      return {};
    auto found = file.kernelExtents.find(fields.string("kernel"));
    if (found == file.kernelExtents.end())
      return {};
    return found->second;
  }

  Value valueOf(size_t position, bool mayBeCall = false) const {
    Operation *op = entries[position].op;
    if (op->getNumResults() == 0)
      fail("'", dag::nodeId(op->getLoc()),
           "' has no value: it is a send with no second operand");
    if (!mayBeCall && dag::hasNamedResults(op))
      fail("'", dag::nodeId(op->getLoc()),
           "' is not an array: read it through a 'result' node");
    return op->getResult(0);
  }

  SmallVector<int64_t> readShape(const Fields &fields) {
    SmallVector<int64_t> shape;
    for (const Json &extent : fields.list("shape"))
      if (extent.is(Json::Kind::String))
        shape.push_back(within("the extent", extent.asString(), [&] {
          return file.extents.evaluate(valueOf(find(extent, "shape")));
        }));
      else
        shape.push_back(toInteger(extent, "shape"));
    return shape;
  }

  /// Importing makes all shapes static, but the MPMS policy of materialization
  /// needs to know which depended on a size.
  void recordExtents(Operation *op, bool declaresShape,
                     ArrayRef<size_t> extents) {
    bool inherits =
        !declaresShape && llvm::any_of(op->getOperands(), [](Value operand) {
          return dag::symbolicMark.of(operand.getDefiningOp());
        });
    if (inherits || !extents.empty())
      dag::symbolicMark.set(op, builder.getUnitAttr());
    if (!isa<dag::MapOp, dag::EinsumOp, dag::CsrMatmulOp, dag::RecvOp,
             dag::InputOp>(op))
      return;
    for (size_t position : extents) {
      Operation *extent = entries[position].op;
      auto uses = dag::extentUsesMark.of(extent);
      dag::extentUsesMark.set(
          extent, builder.getI64IntegerAttr(uses ? uses.getInt() + 1 : 1));
    }
  }

  void build(size_t position) {
    Entry &entry = entries[position];
    const Fields &fields = entry.fields;
    Node node{.fields = fields, .location = entry.location};
    std::span<const size_t> needs = dependencies.needsOf(position);
    size_t operandCount = fields.listOrEmpty("args").size();
    bool isResult = fields.string("op") == "result";
    for (size_t operand : needs.first(operandCount))
      node.operands.push_back(valueOf(operand, isResult));
    if (fields.find("shape"))
      node.shape = readShape(fields);
    if (const Json *dtype = fields.find("dtype"))
      node.dtype = toDType(*dtype, "dtype");
    if (!kernelExtents(fields).empty() &&
        !file.kernels.contains(fields.string("kernel")))
      file.importKernel(fields.string("kernel"),
                        [&](const Fields &param) { return readShape(param); });
    entry.op = importNode(builder, file, node);
    recordExtents(
        entry.op, node.shape.has_value(),
        ArrayRef(needs.data(), needs.size()).drop_front(operandCount));
  }

  void buildOutputs(const Fields &outputs) {
    SmallVector<StringRef> names;
    SmallVector<Value> values;
    for (const auto &[name, id] : outputs.members()) {
      names.push_back(name.asString());
      values.push_back(
          valueOf(find(id, concat("output '", names.back(), "'"))));
    }
    dag::OutputsOp::create(builder, origin, values,
                           builder.getStrArrayAttr(names));
  }

  GraphFile &file;
  Location origin;
  OpBuilder builder;
  /// The entries and the items of `dependencies` are both in the file's order.
  std::vector<Entry> entries;
  llvm::DenseMap<llvm::CachedHashStringRef, size_t> positions;
  Dependencies dependencies;
};

} // namespace

void importBody(GraphFile &file, const Fields &graph, Region &region) {
  BodyImporter(file, region).run(graph);
}

} // namespace dagplan::importer
