// Numbers whole call stacks, so that a profile can say who asked for the work
// of a node, and samples the stacks of other threads.

#pragma once

#include <nanobind/nanobind.h>

namespace dagplan::python {

/// Returns the offset of the frame's running instruction in its bytecode.
int offsetOf(nanobind::handle frame);
/// Returns the frame's caller, or None.
nanobind::object callerOf(nanobind::handle frame);
/// Returns the line of the instruction at `offset`, or -1 if it has none. The
/// code object must never be freed.
int lineOf(PyObject *code, int offset);

/// Calls `visit(code, frame)` from `innermost` outwards, until it returns true.
void walkFrames(PyFrameObject *innermost, auto visit) {
  for (nanobind::object frame =
           nanobind::borrow(reinterpret_cast<PyObject *>(innermost));
       frame.is_valid() && !frame.is_none(); frame = callerOf(frame)) {
    nanobind::object code = nanobind::steal(reinterpret_cast<PyObject *>(
        PyFrame_GetCode(reinterpret_cast<PyFrameObject *>(frame.ptr()))));
    if (visit(code.ptr(), frame))
      return;
  }
}

/// Returns the number of the current call stack, or 0 if nodes are not to
/// record their stacks.
uint32_t stackForNode();

void bindCallStacks(nanobind::module_ &module);

} // namespace dagplan::python
