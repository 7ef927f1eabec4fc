// Defines the extension module `_array`, which builds the graphs of lazy
// arrays.

#include "CallStacks.h"
#include "Handle.h"
#include "SourceLines.h"
#include "dagplan/Array/Graph.h"
#include "dagplan/Array/Operations.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Hash.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

using namespace dagplan;
using namespace dagplan::array;
using namespace dagplan::python;

namespace {

using Names = std::vector<std::string>;

/// The bytes of a dense NumPy array.
struct Buffer : Py_buffer {
  explicit Buffer(nb::handle array) {
    if (PyObject_GetBuffer(array.ptr(), this, PyBUF_C_CONTIGUOUS) != 0)
      nb::raise_python_error();
  }
  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;
  ~Buffer() { PyBuffer_Release(this); }
};

nb::bytes toBytes(const std::string &text) {
  return nb::bytes(text.data(), text.size());
}

Term requireTerm(nb::handle object) {
  std::optional<Term> term = termOf(object);
  if (!term)
    fail("expected an array or a number, but found ",
         nb::inst_name(object).c_str());
  return *term;
}

/// Unlike an operator, a function of NumPy gives no Python scalar.
nb::object wrapStrong(NodeRef node) {
  node->isWeak = false;
  return wrapResult(std::move(node));
}

/// A value is a NumPy array, or an object that stands for an array on a GPU.
/// The latter is told from others by its identity.
const void *addressOf(nb::handle value) {
  return PyObject_CheckBuffer(value.ptr()) ? Buffer(value).buf : value.ptr();
}

NodeRef createData(nb::handle array) {
  if (!PyObject_CheckBuffer(array.ptr())) {
    NodeRef node =
        createNode(Node::Kind::Data,
                   rules::ArrayType(dtypeOf(array.attr("dtype")),
                                    nb::cast<Extents>(array.attr("shape"))));
    node->setValue(payloadOf(array), addressOf(array));
    return node;
  }
  Buffer buffer(array);
  rules::ArrayType type(dtypeOf(array.attr("dtype")),
                        {buffer.shape, size_t(buffer.ndim)});
  NodeRef node = createNode(Node::Kind::Data, type);
  node->setValue(payloadOf(array), buffer.buf);
  return node;
}

/// `index` has an integer, a slice or an array for each axis of `operands[0]`.
/// Its arrays are appended to `operands`.
std::vector<rules::IndexEntry> toEntries(const nb::list &index,
                                         Operands &operands) {
  rules::ShapeRef shape = operands[0]->shape();
  if (index.size() != shape.size())
    fail("the array has ", shape.size(), " axes, but ", index.size(),
         " are indexed");
  std::vector<rules::IndexEntry> entries;
  for (nb::handle entry : index) {
    int64_t extent = shape[entries.size()];
    if (isHandle(entry)) {
      entries.emplace_back(rules::IndexArray{operands.size()});
      operands.push_back(nodeOf(entry));
    } else if (Py_ssize_t start = 0, stop = 0, step = 0;
               PySlice_Check(entry.ptr())) {
      if (PySlice_Unpack(entry.ptr(), &start, &stop, &step) != 0)
        nb::raise_python_error();
      entries.emplace_back(rules::normaliseSlice(start, stop, step, extent));
    } else {
      entries.emplace_back(
          rules::normalisePosition(nb::cast<int64_t>(entry), extent));
    }
  }
  return entries;
}

void bindSources(nb::module_ &module) {
  module.def("data", [](nb::handle array) { return wrap(createData(array)); });
  module.def("results", [](const nb::list &arrays) {
    nb::list results;
    for (nb::handle array : arrays)
      results.append(wrapResult(createData(array)));
    return results;
  });
  module.def("argument", [](nb::handle name, const Extents &shape,
                            nb::handle dtype, bool isWeak) {
    NodeRef node = createNode(Node::Kind::Argument,
                              rules::ArrayType(dtypeOf(dtype), shape));
    node->payload = payloadOf(name);
    node->isWeak = isWeak;
    return node;
  });
  module.def("operation",
             [](std::string op, std::string fields, const Extents &shape,
                nb::handle dtype, Operands operands) {
               return createOperation(std::move(op), std::move(fields),
                                      rules::ArrayType(dtypeOf(dtype), shape),
                                      std::move(operands));
             });
  module.def("message", [](nb::handle ends, const Extents &shape,
                           nb::handle dtype, Operands operands) {
    NodeRef node =
        createNode(Node::Kind::Message, rules::ArrayType(dtypeOf(dtype), shape),
                   std::move(operands));
    node->op = node->operands.empty() ? "recv" : "send";
    node->payload = payloadOf(ends);
    return node;
  });
  module.def("extern",
             [](std::string name, std::string kernel, Operands operands) {
               NodeRef node = createNode(Node::Kind::Extern, {DType::Bool, {}},
                                         std::move(operands));
               node->op = "extern";
               node->label = std::move(name);
               node->fields = std::move(kernel);
               return node;
             });
}

void bindOperations(nb::module_ &module) {
  nb::dict opcodes;
  for (const rules::OpcodeInfo &row : rules::opcodeTable)
    if (!row.ufunc.empty())
      opcodes[std::string(row.ufunc).c_str()] =
          nb::make_tuple(int(row.op), row.arity);
  module.attr("opcodes") = opcodes;
  // These two return None if an argument is neither an array nor a scalar.
  module.def(
      "unary",
      [](uint8_t op, nb::handle a) {
        std::optional<Term> term = termOf(a);
        return term ? wrapStrong(
                          array::apply(rules::opcodeTable.at(op).op, *term))
                    : nb::none();
      },
      nb::arg(), nb::arg().none());
  module.def(
      "binary",
      [](uint8_t op, nb::handle a, nb::handle b) {
        std::optional<Term> left = termOf(a), right = termOf(b);
        return left && right ? wrapStrong(array::apply(
                                   rules::opcodeTable.at(op).op, *left, *right))
                             : nb::none();
      },
      nb::arg(), nb::arg().none(), nb::arg().none());
  module.def("where", [](nb::handle condition, nb::handle a, nb::handle b) {
    return where(requireTerm(condition), requireTerm(a), requireTerm(b));
  });
  module.def(
      "convert", [](nb::handle a, const Extents &shape, nb::handle dtype) {
        return convert(requireTerm(a), rules::ArrayType(dtypeOf(dtype), shape));
      });
  module.def("index", [](const NodeRef &a, const nb::list &index) {
    Operands operands{a};
    std::vector<rules::IndexEntry> entries = toEntries(index, operands);
    return array::index(std::move(operands), entries);
  });
  module.def("assign",
             [](const NodeRef &a, const nb::list &index, const NodeRef &value) {
               Operands operands{a};
               return assign(a, toEntries(index, operands), value);
             });
  module.def("reduce",
             [](std::string_view name, const NodeRef &a, Extents axes) {
               return wrapResult(array::reduce(name, a, std::move(axes)));
             });
  module.def("einsum", [](std::string_view spec, const Operands &arrays) {
    return wrapResult(einsum(spec, arrays));
  });
  module.def("reshape", reshape);
  module.def("transpose", transpose);
  module.def("roll", roll);
  module.def("stack", stack);
  module.def("concatenate", concatenate);
  module.def("csr_matmul", csrMatmul);
  module.def("scatter", scatter);
  module.def("cumsum", cumsum);
  module.def("arg_extreme", argExtreme);
}

nb::list payloadsOf(const std::vector<Node *> &nodes, Payload Node::*field) {
  nb::list objects;
  for (const Node *node : nodes)
    objects.append(objectOf(node->*field));
  return objects;
}

void bindGraph(nb::module_ &module) {
  nb::class_<Graph>(module, "Graph")
      .def("__init__",
           [](Graph *graph, const Operands &roots, bool keeps) {
             new (graph) Graph(roots);
             if (keeps)
               graph->keepHeldNodes();
           })
      .def("__len__", &Graph::size)
      .def("key", [](const Graph &graph) { return toBytes(graph.key()); })
      .def("output_count",
           [](const Graph &graph) { return graph.outputs.size(); })
      .def("data",
           [](const Graph &graph) {
             return payloadsOf(graph.data, &Node::value);
           })
      .def("arguments",
           [](const Graph &graph) {
             return payloadsOf(graph.arguments, &Node::payload);
           })
      .def("messages",
           [](const Graph &graph) {
             return payloadsOf(graph.messages, &Node::payload);
           })
      .def("older_messages", &Graph::olderMessages)
      .def("literals",
           [](const Graph &graph) {
             std::string bytes;
             for (const Node *node : graph.literals)
               bytes.append(node->literal.data(), node->literal.size());
             return toBytes(bytes);
           })
      .def("literal_dtype",
           [](const Graph &graph, size_t slot) {
             return numpyDType(graph.literals.at(slot)->dtype);
           })
      .def(
          "text",
          [](const Graph &graph, Names data, bool dataAreInputs,
             Names arguments, Names literals, Names messages, Names outputs,
             nb::handle describeStack) {
            auto describe = [&](Source source) {
              return describeStack.is_none() || source.stack == 0
                         ? describeSource(source)
                         : nb::cast<std::string>(describeStack(source.stack));
            };
            std::vector<uint32_t> stacks;
            std::string text = graph.text(
                {std::move(data), dataAreInputs, std::move(arguments),
                 std::move(literals), std::move(messages), std::move(outputs),
                 describe, /*isAsWritten=*/!describeStack.is_none()},
                stacks);
            return nb::make_tuple(text, stacks);
          },
          nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
          nb::arg().none())
      .def("finish", [](const Graph &graph, const nb::list &values,
                        const std::vector<size_t> &unwanted) {
        for (size_t k = 0; k < graph.outputs.size(); ++k) {
          // What was received cannot be computed again.
          if (std::ranges::count(unwanted, k) > 0 &&
              graph.outputs[k]->op != "recv")
            continue;
          nb::object value = values[k];
          graph.outputs[k]->setValue(payloadOf(value), addressOf(value));
        }
        for (Node *message : graph.messages)
          message->finishSend();
      });
}

} // namespace

NB_MODULE(_array, module) {
  nb::set_leak_warnings(false);
  nb::register_exception_translator([](const std::exception_ptr &thrown,
                                       void * /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error &error) {
      PyErr_SetString(
          nb::module_::import_("dagplan.errors").attr("ArgumentError").ptr(),
          error.what());
    }
  });
  bindHandle(module);
  bindSources(module);
  bindOperations(module);
  bindGraph(module);
  bindCallStacks(module);

  module.def("value",
             [](const NodeRef &node) { return objectOf(node->value); });
  module.def("depth", [](const NodeRef &node) { return node->depth; });
  module.def("needs_argument",
             [](const NodeRef &node) { return node->needsArgument; });
  module.def("is_weak", [](const NodeRef &node) { return node->isWeak; });
  module.def("next_node_number", nextNodeNumber);
  module.def("annotate",
             [](const NodeRef &node, bool isStored, const std::string &label) {
               node->isStored |= isStored;
               if (!label.empty())
                 node->label = label;
             });
  module.def("hash_bytes", [](nb::handle array) {
    Buffer buffer(array);
    return toHex(
        hashBytes({static_cast<const char *>(buffer.buf), size_t(buffer.len)}));
  });
}
