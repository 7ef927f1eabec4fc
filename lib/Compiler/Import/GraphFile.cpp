// Reads the top level of a graph file: its format, kernels, functions, states
// and rank.

#include "GraphFile.h"
#include "BodyImporter.h"
#include "LocatedError.h"
#include "TextFile.h"

#include "dagplan/Dialect/Dag/Inference.h"
#include "dagplan/Support/TopologicalOrder.h"

#include <filesystem>

using namespace mlir;

namespace dagplan::importer {
namespace {

constexpr int64_t graphVersion = 1;

void checkFormat(const Fields &graph) {
  const Json *format = graph.find("format");
  if (!format || toString(*format, "format") != "dagplan.graph")
    fail(R"(it is not a graph: it lacks "format": "dagplan.graph")");
  if (int64_t version = graph.integer("version"); version != graphVersion)
    fail("the graph has version ", version, ", but this dagplan reads version ",
         graphVersion);
}

dag::ParamRole toRole(const Json &value) {
  StringRef name = toString(value, "role");
  if (name == "in")
    return dag::ParamRole::In;
  if (name == "out")
    return dag::ParamRole::Out;
  if (name != "scalar")
    failExpected("role", "in, out or scalar", value);
  return dag::ParamRole::Scalar;
}

std::filesystem::path archiveOf(const std::filesystem::path &file,
                                const Fields &graph) {
  return file.parent_path() / graph.string("data").str();
}

class FileImporter {
public:
  FileImporter(ModuleOp module, GraphFile &file, Location origin)
      : builder(OpBuilder::atBlockEnd(module.getBody())), file(file),
        origin(origin) {}

  void run(const Fields &graph) {
    if (graph.find("data"))
      file.data.emplace(archiveOf(file.path, graph));
    file.importKernel = [this](StringRef name, ShapeReader readShape) {
      within("kernel", name, [&] {
        importKernel(name, Fields(*kernels.at(name), "it"), readShape);
      });
    };
    for (const auto &[name, kernel] : graph.membersOrEmpty("kernels"))
      declareKernel(name.asString(), kernel);
    importFunctions(graph.membersOrEmpty("functions"));
    SmallVector<Attribute> states;
    for (const Json &state : graph.listOrEmpty("states"))
      states.push_back(importState(state));
    auto rank = dag::RankOp::create(builder, origin, file.rank,
                                    graph.integer("world_size", 1), file.path,
                                    builder.getArrayAttr(states));
    importBody(file, graph, rank.getRegion());
  }

private:
  /// All ranks share the module's symbols, and a kernel may have the name of a
  /// function, so a symbol includes the rank and the kind.
  std::string symbolFor(StringRef kind, StringRef name) const {
    return concat(kind, file.rank, ".", name);
  }

  void declareKernel(StringRef name, const Json &kernel) {
    kernels[name] = &kernel;
    SmallVector<const Json *, 0> &extents = file.kernelExtents[name];
    within("kernel", name, [&] {
      for (const Json &param : Fields(kernel, "it").listOrEmpty("params"))
        for (const Json &extent :
             Fields(param, "a parameter").listOrEmpty("shape"))
          if (extent.is(Json::Kind::String))
            extents.push_back(&extent);
    });
    if (extents.empty())
      file.importKernel(name, [](const Fields &param) {
        return toIntegers(param.get("shape"), "shape");
      });
  }

  Attribute importParam(const Fields &param, ShapeReader readShape) {
    dag::ParamRole role = toRole(param.get("role"));
    SmallVector<int64_t> shape;
    if (role != dag::ParamRole::Scalar || param.find("shape"))
      shape = readShape(param);
    return builder.getAttr<dag::ParamAttr>(
        role, builder.getStringAttr(param.string("name")),
        dag::tensorType(builder.getContext(),
                        {toDType(param.get("dtype"), "dtype"), shape}));
  }

  DictionaryAttr importDictionary(const Json *value, StringRef what) {
    if (!value)
      return {};
    if (!value->is(Json::Kind::Object))
      failExpected(what, "an object", *value);
    return cast<DictionaryAttr>(toAttribute(builder, *value, what));
  }

  void importKernel(StringRef name, const Fields &kernel,
                    ShapeReader readShape) {
    if (kernel.string("language", "c") != "c")
      failExpected("language", R"("c")", kernel.get("language"));
    SmallVector<Attribute> params;
    for (const Json &param : kernel.list("params"))
      params.push_back(importParam(Fields(param, "a parameter"), readShape));
    auto op = dag::KernelOp::create(
        builder, origin, symbolFor("kernel", name), kernel.string("source"),
        kernel.string("entry"), builder.getArrayAttr(params),
        importDictionary(kernel.find("cuda"), "cuda"),
        importDictionary(kernel.find("checkpoint"), "checkpoint"));
    file.kernels[name] = op;
    try {
      op.setCheckpointAttr(op.getCheckpoint());
      op.setGpuVersion(op.getGpuVersion());
    } catch (const Error &error) {
      fail("invalid_graph: its contract: ", error.what());
    }
  }

  void importFunction(StringRef name, const Fields &body) {
    SmallVector<StringRef> params;
    for (const Json &param : body.list("params"))
      params.push_back(toString(param, "params"));
    auto function =
        dag::FunctionOp::create(builder, origin, symbolFor("function", name),
                                builder.getStrArrayAttr(params), file.rank);
    importBody(file, body, function.getRegion());
    file.functions[name] = function;
  }

  /// Callees are imported before their callers, because the type of a `result`
  /// is that of the callee's output.
  void importFunctions(ArrayRef<JsonMember> functions) {
    auto nameOf = [&](size_t k) { return functions[k].key.asString(); };
    llvm::DenseMap<StringRef, size_t> positions;
    for (size_t k = 0; k < functions.size(); ++k)
      positions[nameOf(k)] = k;
    Dependencies calls;
    for (const auto &[name, body] : functions)
      within("function", name.asString(), [&] {
        calls.addItem();
        for (const Json &node : Fields(body, "it").list("nodes")) {
          Fields fields(node, "a node");
          auto callee = positions.find(fields.string("function", ""));
          if (fields.string("op", "") == "call" && callee != positions.end())
            calls.addNeed(callee->second);
        }
      });
    TopologicalOrder sorted = sortTopologically(calls);
    if (!sorted.cycle.empty())
      fail("a function calls itself: ", describeCycle(sorted.cycle, nameOf));
    for (size_t k : sorted.order)
      within("function", nameOf(k), [&] {
        importFunction(nameOf(k), Fields(functions[k].value, "it"));
      });
  }

  Attribute importState(const Json &value) {
    NamedAttrList state(importDictionary(&value, "a state"));
    if (!state.get("init"))
      state.set("init", builder.getStringAttr("input"));
    if (Attribute input = state.get("input"); input && !state.get("name"))
      state.set("name", input);
    return dag::StateAttr::from(state.getDictionary(builder.getContext()));
  }

  OpBuilder builder;
  GraphFile &file;
  Location origin;
  llvm::StringMap<const Json *> kernels;
};

} // namespace

std::filesystem::path importFile(ModuleOp module, const std::string &path,
                                 const Sizes &sizes, Warnings &warnings,
                                 const GraphText *text) {
  MLIRContext *context = module.getContext();
  return at(dag::originLocation(context, path), [&] {
    llvm::BumpPtrAllocator arena;
    Fields graph(
        parseJson(text ? std::string(text->json) : readText(path), arena),
        "the graph");
    checkFormat(graph);
    GraphFile file(path, graph.integer("rank", 0), sizes);
    file.text = text;
    Location origin = dag::originLocation(context, path, file.rank);
    noteUnknownFields(graph, origin, warnings);
    at(origin, [&] { FileImporter(module, file, origin).run(graph); });
    return file.data ? archiveOf(path, graph) : std::filesystem::path();
  });
}

} // namespace dagplan::importer
