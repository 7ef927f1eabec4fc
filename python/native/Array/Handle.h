// The base class of `dagplan.Array`: a handle that points to a node. A write
// points it to a new node, so all who hold the handle see the write, and
// expressions that were built earlier do not.

#pragma once

#include "dagplan/Array/Elementwise.h"

#include <nanobind/nanobind.h>

namespace dagplan::python {

namespace nb = nanobind;

/// Adds the class `Handle` and the functions that work on handles themselves.
void bindHandle(nb::module_ &module);

bool isHandle(nb::handle object);
/// Returns the current node of a handle. A view first catches up with any write
/// to its base.
const array::NodeRef &nodeOf(nb::handle handle);
/// Returns a new array. A new node gets the current source line.
nb::object wrap(array::NodeRef node);
/// As `wrap`, but a result without axes is a scalar, as NumPy's would be.
nb::object wrapResult(array::NodeRef node);

/// Returns nothing unless `object` is a handle, or a scalar of Python or NumPy.
std::optional<array::Term> termOf(nb::handle object);

nb::handle numpyDType(DType dtype);
/// Throws an Error for a dtype that graphs do not have.
DType dtypeOf(nb::handle dtype);

array::Payload payloadOf(nb::handle object);
inline nb::object objectOf(const array::Payload &payload) {
  return payload ? nb::borrow(static_cast<PyObject *>(payload.get()))
                 : nb::none();
}

} // namespace dagplan::python

namespace nanobind::detail {

template <>
struct type_caster<dagplan::array::NodeRef> {
  NB_TYPE_CASTER(dagplan::array::NodeRef, const_name("Array"))

  // NOLINTBEGIN(readability-identifier-naming)
  bool from_python(handle object, uint32_t, cleanup_list *) noexcept {
    try {
      if (dagplan::python::isHandle(object))
        value = dagplan::python::nodeOf(object);
    } catch (python_error &error) {
      error.discard_as_unraisable(object);
    }
    return bool(value);
  }

  static handle from_cpp(const dagplan::array::NodeRef &node, rv_policy,
                         cleanup_list *) noexcept {
    try {
      return dagplan::python::wrap(node).release();
    } catch (python_error &error) {
      error.restore();
    } catch (const std::exception &error) {
      PyErr_SetString(PyExc_RuntimeError, error.what());
    }
    return {};
  }
  // NOLINTEND(readability-identifier-naming)
};

} // namespace nanobind::detail
