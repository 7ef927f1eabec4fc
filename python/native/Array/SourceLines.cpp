// A source is a function's number and an offset into its bytecode. Turning that
// into a line is slow, and is left until a graph is written.

#include "SourceLines.h"

#include "CallStacks.h"

#include <nanobind/stl/string.h>

#include <unordered_map>

namespace nb = nanobind;

namespace dagplan::python {
namespace {

nb::handle libraryTest;

/// The code of each of the user's functions, from number 1 on. These references
/// are never dropped, so no address is reused.
std::vector<PyObject *> functions{nullptr};
std::unordered_map<PyObject *, uint32_t> numbers;

/// Returns 0 for a function of a library.
uint32_t numberOf(PyObject *code) {
  if (auto known = numbers.find(code); known != numbers.end())
    return known->second;
  Py_INCREF(code);
  bool isLibrary =
      nb::cast<bool>(libraryTest(nb::handle(code).attr("co_filename")));
  if (!isLibrary)
    functions.push_back(code);
  return numbers[code] = isLibrary ? 0 : functions.size() - 1;
}

} // namespace

void setLibraryTest(nb::handle isLibrary) { libraryTest = isLibrary.inc_ref(); }

array::Source currentSource() {
  array::Source source;
  walkFrames(PyEval_GetFrame(), [&](PyObject *code, nb::handle frame) {
    if (uint32_t function = numberOf(code))
      source = {function, uint32_t(offsetOf(frame))};
    return source.function != 0;
  });
  source.stack = stackForNode();
  return source;
}

std::string describeSource(array::Source source) {
  PyObject *code = functions[source.function];
  if (!code)
    return "";
  nb::object file =
      nb::handle(code).attr("co_filename").attr("encode")("utf-8", "replace");
  return nb::cast<nb::bytes>(file).c_str() +
         (":" + std::to_string(lineOf(code, int(source.offset))));
}

uint64_t hashCallStack() {
  uint64_t hash = 0;
  walkFrames(PyEval_GetFrame(), [&](PyObject *code, nb::handle frame) {
    hash = (hash ^ reinterpret_cast<uintptr_t>(code)) * 0x9E3779B97F4A7C15 +
           offsetOf(frame);
    return false;
  });
  return hash;
}

} // namespace dagplan::python
