// Numbers whole call stacks, so that a profile can say who asked for the work
// of a node, and samples the stacks of other threads.

#pragma once

#include <nanobind/nanobind.h>

namespace dagplan::python {

/// Calls `visit(code, offset)` from `innermost` outwards, until it returns
/// true. The offset is that of the running instruction in the bytecode.
void walkFrames(PyFrameObject *innermost, auto visit) {
  nanobind::object frame =
      nanobind::borrow(reinterpret_cast<PyObject *>(innermost));
  while (frame.is_valid()) {
    auto *raw = reinterpret_cast<PyFrameObject *>(frame.ptr());
    PyCodeObject *code = PyFrame_GetCode(raw);
    // The frame keeps its code alive.
    Py_DECREF(code);
    if (visit(code, PyFrame_GetLasti(raw)))
      return;
    frame = nanobind::steal(reinterpret_cast<PyObject *>(PyFrame_GetBack(raw)));
  }
}

/// Returns the number of the current call stack, or 0 if nodes are not to
/// record their stacks.
uint32_t stackForNode();

void bindCallStacks(nanobind::module_ &module);

} // namespace dagplan::python
