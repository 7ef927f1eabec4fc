// Implements the handle with CPython's own slots, since a solver calls its
// operators many thousand times for each step that it traces. Whatever is not a
// plain operation between arrays and scalars goes to the subclass in Python.

#include "Handle.h"

#include "SourceLines.h"
#include "dagplan/Support/Fail.h"

#include <nanobind/stl/string.h>

#include <structmember.h>

#include <deque>

namespace dagplan::python {
namespace {

using array::NodeRef;
using rules::Opcode;

struct Handle {
  PyObject_HEAD NodeRef node;
  /// For a view: the array that owns the elements, and Python's account of how
  /// the view selects them. Neither refers back, so there is no cycle.
  Handle *base;
  PyObject *view;
  PyObject *tags, *weakReferences;
  /// The number of writes to an array. A view has that of its base when its own
  /// node was made.
  uint64_t writes;
  /// The trace in which the array was created, or 0.
  uint64_t trace;
  /// The last trace that read the array without having created it, or 0.
  uint64_t capturedIn;
  /// Whether `+=` makes a new array, as it does for NumPy's scalars.
  bool isScalar;
};

PyTypeObject *handleType = nullptr, *arrayType = nullptr;
nb::handle numpyScalarType;
std::array<nb::handle, size_t(DType::Complex128) + 1> numpyDTypes;
thread_local uint64_t currentTrace = 0;
/// The arrays of closures that traces have read. A plan holds their values as
/// constants, so it must be made again once one of them is written to.
thread_local std::vector<PyObject *> captured;
uint64_t capturedWrites = 0;

Handle &handleOf(nb::handle object) {
  return *reinterpret_cast<Handle *>(object.ptr());
}

/// Runs the body of a slot, and turns an exception into Python's.
PyObject *guarded(auto body) {
  try {
    return nb::object(body()).release().ptr();
  } catch (nb::python_error &error) {
    error.restore();
  } catch (const std::overflow_error &error) {
    PyErr_SetString(PyExc_OverflowError, error.what());
  } catch (const std::exception &error) {
    PyErr_SetString(
        nb::module_::import_("dagplan.errors").attr("ArgumentError").ptr(),
        error.what());
  }
  return nullptr;
}

/// Has a long chain of nodes evaluated, so that a loop which never asks for a
/// value does not grow without bound. The graphs repeat only if each is cut at
/// the same place in the loop, so this waits for a place where it cut before.
void limitDepth(nb::handle array) {
  constexpr uint32_t maxDepth = 1024;
  constexpr size_t maxPlaces = 64;
  static std::deque<uint64_t> places;
  static uint64_t quietUntil = 0;

  const array::Node &node = *handleOf(array).node;
  if (node.depth < maxDepth || node.needsArgument ||
      node.kind == array::Node::Kind::Extern || currentTrace != 0 ||
      array::nextNodeNumber() < quietUntil)
    return;
  uint64_t place = hashCallStack();
  if (std::ranges::find(places, place) == places.end()) {
    if (!places.empty() && node.depth < 2 * maxDepth)
      return;
    places.push_front(place);
    places.resize(std::min(places.size(), maxPlaces));
  }
  // Waiting as long as a fruitless look took keeps the total time linear.
  quietUntil = array::nextNodeNumber() +
               nb::cast<uint64_t>(array.attr("_cut_history")(maxDepth));
}

nb::object applyOperator(Opcode op, nb::handle a, nb::handle b) {
  std::optional<array::Term> left = termOf(a), right = termOf(b);
  if (left && right)
    return wrapResult(array::apply(op, *left, *right));
  return nb::handle(reinterpret_cast<PyObject *>(arrayType))
      .attr("_mixed")(std::string(infoOf(op).ufunc), a, b);
}

template <Opcode op>
PyObject *unary(PyObject *a) {
  return guarded([&] { return wrapResult(array::apply(op, nodeOf(a))); });
}

template <Opcode op>
PyObject *binary(PyObject *a, PyObject *b) {
  return guarded([&] { return applyOperator(op, a, b); });
}

void write(Handle &handle, NodeRef node) {
  assert(!handle.base && "a write to a view is made on its base");
  if (handle.trace != currentTrace && currentTrace != 0)
    fail(
        "a compiled function cannot write to an array that is not its argument "
        "or its own, because later calls would not repeat the write");
  ++handle.writes;
  capturedWrites += handle.capturedIn != 0;
  if (node->isWeak)
    node = array::convert(node, node->type());
  std::swap(handle.node, node);
}

template <Opcode op>
PyObject *inPlace(PyObject *a, PyObject *b) {
  return guarded([&]() -> nb::object {
    Handle &handle = handleOf(a);
    nb::object result = applyOperator(op, a, b);
    if (handle.isScalar || !isHandle(result))
      return result;
    const NodeRef &node = nodeOf(result);
    if (!handle.base && node->dtype == handle.node->dtype &&
        node->extents == handle.node->extents)
      write(handle, node);
    else
      nb::handle(a).attr("_store")(result);
    return nb::borrow(a);
  });
}

template <PyObject *(*slot)(PyObject *, PyObject *)>
PyObject *power(PyObject *a, PyObject *b, PyObject *modulus) {
  return modulus == Py_None ? slot(a, b) : Py_NewRef(Py_NotImplemented);
}

PyObject *compare(PyObject *a, PyObject *b, int relation) {
  if (relation == Py_EQ || relation == Py_NE)
    return relation == Py_EQ ? binary<Opcode::Eq>(a, b)
                             : binary<Opcode::Ne>(a, b);
  if (relation == Py_GT || relation == Py_GE)
    std::swap(a, b);
  return relation == Py_LT || relation == Py_GT ? binary<Opcode::Lt>(a, b)
                                                : binary<Opcode::Le>(a, b);
}

void deallocate(PyObject *object) {
  Handle &handle = handleOf(object);
  PyTypeObject *type = Py_TYPE(object);
  if (handle.weakReferences)
    PyObject_ClearWeakRefs(object);
  std::destroy_at(&handle.node);
  Py_XDECREF(reinterpret_cast<PyObject *>(handle.base));
  Py_XDECREF(handle.view);
  Py_XDECREF(handle.tags);
  reinterpret_cast<freefunc>(PyType_GetSlot(type, Py_tp_free))(object);
  Py_DECREF(reinterpret_cast<PyObject *>(type));
}

/// A view's type never changes, so these need not bring it up to date.
template <nb::object (*get)(const array::Node &)>
PyObject *getter(PyObject *object, void * /*closure*/) {
  return guarded([&] { return get(*handleOf(object).node); });
}
nb::object getShape(const array::Node &node) {
  nb::object shape = nb::steal(PyTuple_New(std::ssize(node.shape())));
  for (Py_ssize_t axis = 0; int64_t extent : node.shape())
    PyTuple_SetItem(shape.ptr(), axis++, PyLong_FromLong(extent));
  return shape;
}
nb::object getDType(const array::Node &node) {
  return nb::borrow(numpyDType(node.dtype));
}
nb::object getAxes(const array::Node &node) {
  return nb::int_(node.shape().size());
}
nb::object getSize(const array::Node &node) {
  return nb::int_(node.bytes() / itemSize(node.dtype));
}

PyTypeObject *createType() {
  static PyGetSetDef properties[]{{"shape", getter<getShape>},
                                  {"dtype", getter<getDType>},
                                  {"ndim", getter<getAxes>},
                                  {"size", getter<getSize>},
                                  {}};
  static PyMemberDef members[]{
      {"_base", T_OBJECT, offsetof(Handle, base), READONLY},
      {"_view", T_OBJECT, offsetof(Handle, view), READONLY},
      {"_tags", T_OBJECT, offsetof(Handle, tags)},
      {"_is_scalar", T_BOOL, offsetof(Handle, isScalar)},
      {"_writes", T_ULONG, offsetof(Handle, writes), READONLY},
      {"__weaklistoffset__", T_PYSSIZET, offsetof(Handle, weakReferences),
       READONLY},
      {}};
  std::vector<PyType_Slot> slots;
  auto add = [&](int slot, auto *pointer) {
    slots.push_back({slot, reinterpret_cast<void *>(pointer)});
  };
  auto addOperator = [&]<Opcode op>(int slot, int inPlaceSlot) {
    add(slot, binary<op>);
    add(inPlaceSlot, inPlace<op>);
  };
  using enum Opcode;
  addOperator.operator()<Add>(Py_nb_add, Py_nb_inplace_add);
  addOperator.operator()<Sub>(Py_nb_subtract, Py_nb_inplace_subtract);
  addOperator.operator()<Mul>(Py_nb_multiply, Py_nb_inplace_multiply);
  addOperator.operator()<Div>(Py_nb_true_divide, Py_nb_inplace_true_divide);
  addOperator.operator()<FloorDiv>(Py_nb_floor_divide,
                                   Py_nb_inplace_floor_divide);
  addOperator.operator()<Mod>(Py_nb_remainder, Py_nb_inplace_remainder);
  addOperator.operator()<Shl>(Py_nb_lshift, Py_nb_inplace_lshift);
  addOperator.operator()<Shr>(Py_nb_rshift, Py_nb_inplace_rshift);
  addOperator.operator()<And>(Py_nb_and, Py_nb_inplace_and);
  addOperator.operator()<Or>(Py_nb_or, Py_nb_inplace_or);
  addOperator.operator()<Xor>(Py_nb_xor, Py_nb_inplace_xor);
  add(Py_nb_power, power<binary<Pow>>);
  add(Py_nb_inplace_power, power<inPlace<Pow>>);
  add(Py_nb_negative, unary<Neg>);
  add(Py_nb_absolute, unary<Abs>);
  add(Py_nb_invert, unary<Not>);
  add(Py_tp_richcompare, compare);
  add(Py_tp_dealloc, deallocate);
  add(Py_tp_getset, properties);
  add(Py_tp_members, members);
  slots.push_back({});
  PyType_Spec spec{"dagplan._array.Handle", sizeof(Handle), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE |
                       Py_TPFLAGS_DISALLOW_INSTANTIATION,
                   slots.data()};
  return reinterpret_cast<PyTypeObject *>(PyType_FromSpec(&spec));
}

nb::object createHandle(NodeRef node) {
  if (node->source.function == 0 && node->source.stack == 0 && !node->value)
    node->source = currentSource();
  nb::object object = nb::steal(PyType_GenericAlloc(arrayType, 0));
  if (!object.is_valid())
    nb::raise_python_error();
  std::construct_at(&handleOf(object).node, std::move(node));
  handleOf(object).trace = currentTrace;
  return object;
}

std::optional<array::Term> integerTerm(nb::handle object) {
  int overflow = 0;
  int64_t value = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
  if (overflow == 0)
    return rules::PythonScalar(rules::Int128{value});
  return rules::PythonScalar(
      rules::parsePythonInt(nb::str(nb::int_(object)).c_str()));
}

std::optional<array::Term> numpyScalarTerm(nb::handle object) {
  nb::object dtype = object.attr("dtype");
  if (std::string_view("biufc").find(nb::str(dtype.attr("kind")).c_str()) ==
      std::string_view::npos)
    return std::nullopt;
  return array::createLiteral(dtypeOf(dtype),
                              nb::bytes(object.attr("tobytes")()).c_str());
}

} // namespace

bool isHandle(nb::handle object) {
  return PyObject_TypeCheck(object.ptr(), handleType);
}

const NodeRef &nodeOf(nb::handle object) {
  Handle &handle = handleOf(object);
  if (Handle &owner = handle.base ? *handle.base : handle;
      currentTrace != 0 && owner.trace != currentTrace &&
      std::exchange(owner.capturedIn, currentTrace) != currentTrace)
    captured.push_back(Py_NewRef(reinterpret_cast<PyObject *>(&owner)));
  if (handle.base && handle.writes != handle.base->writes) {
    uint64_t writes = handle.base->writes;
    handle.node = nodeOf(nb::handle(handle.view).attr("select")());
    handle.writes = writes;
  }
  return handle.node;
}

nb::object wrap(NodeRef node) {
  nb::object object = createHandle(std::move(node));
  limitDepth(object);
  return object;
}

nb::object wrapResult(NodeRef node) {
  bool isScalar = node->shape().empty();
  nb::object object = wrap(std::move(node));
  handleOf(object).isScalar = isScalar;
  return object;
}

std::optional<array::Term> termOf(nb::handle object) {
  PyObject *raw = object.ptr();
  if (isHandle(object))
    return nodeOf(object);
  if (PyFloat_CheckExact(raw))
    return rules::PythonScalar(PyFloat_AsDouble(raw));
  if (PyBool_Check(raw))
    return rules::PythonScalar(raw == Py_True);
  if (PyLong_Check(raw))
    return integerTerm(object);
  // NumPy's float64 derives from Python's float, but is not weak.
  if (PyFloat_Check(raw)) {
    double value = PyFloat_AsDouble(raw);
    return array::createLiteral(DType::Float64, &value);
  }
  if (nb::isinstance(object, numpyScalarType))
    return numpyScalarTerm(object);
  if (PyComplex_Check(raw))
    return std::complex(PyComplex_RealAsDouble(raw),
                        PyComplex_ImagAsDouble(raw));
  return std::nullopt;
}

nb::handle numpyDType(DType dtype) { return numpyDTypes[size_t(dtype)]; }

DType dtypeOf(nb::handle dtype) {
  for (size_t k = numpyDTypes.size(); k-- > 0;)
    if (numpyDTypes[k].is(dtype))
      return DType(k);
  auto name = nb::cast<std::string>(
      nb::module_::import_("numpy").attr("dtype")(dtype).attr("name"));
  std::optional<DType> found = parseDType(name);
  if (!found)
    fail("dagplan has no dtype ", name);
  return *found;
}

array::Payload payloadOf(nb::handle object) {
  return {object.inc_ref().ptr(), [](PyObject *owned) { Py_DECREF(owned); }};
}

void bindHandle(nb::module_ &module) {
  nb::module_ numpy = nb::module_::import_("numpy");
  numpyScalarType = nb::object(numpy.attr("generic")).release();
  for (size_t k = 0; k < numpyDTypes.size(); ++k)
    numpyDTypes[k] =
        numpy.attr("dtype")(std::string(dtypeName(DType(k)))).release();
  handleType = createType();
  module.attr("Handle") = nb::handle(reinterpret_cast<PyObject *>(handleType));

  module.def("set_up", [](nb::type_object subclass, nb::handle isLibrary) {
    arrayType = reinterpret_cast<PyTypeObject *>(subclass.release().ptr());
    setLibraryTest(isLibrary);
  });
  module.def("swap_trace",
             [](uint64_t trace) { return std::exchange(currentTrace, trace); });
  module.def("current_trace", [] { return currentTrace; });
  module.def("captured_writes", [] { return capturedWrites; });
  module.def("take_captured", [] {
    nb::list arrays;
    for (PyObject *array : std::exchange(captured, {}))
      arrays.append(nb::steal(array));
    return arrays;
  });
  module.def("copy", [](const NodeRef &node) { return createHandle(node); });
  module.def("write", [](nb::handle array, NodeRef node) {
    const array::Node &old = *nb::cast<NodeRef>(array);
    if (old.dtype != node->dtype ||
        !std::ranges::equal(old.shape(), node->shape()))
      fail("a write cannot change the type of an array");
    write(handleOf(array), std::move(node));
  });
  module.def(
      "make_view", [](nb::handle array, nb::handle parent, nb::handle view) {
        if (!isHandle(array) || !isHandle(parent) || handleOf(array).base)
          fail("only a new array can become a view");
        Handle &handle = handleOf(array);
        handle.base =
            handleOf(parent).base ? handleOf(parent).base : &handleOf(parent);
        Py_INCREF(reinterpret_cast<PyObject *>(handle.base));
        handle.view = view.inc_ref().ptr();
        handle.writes = handle.base->writes;
      });
}

} // namespace dagplan::python
