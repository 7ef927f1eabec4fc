// Finds the line of the user's program that is running, cheaply enough to do so
// for every operation on an array.

#pragma once

#include "dagplan/Array/Node.h"

#include <nanobind/nanobind.h>

namespace dagplan::python {

/// `isLibrary(file name)` tells whether a function is skipped on the way from
/// the innermost frame to the user's.
void setLibraryTest(nanobind::handle isLibrary);

array::Source currentSource();
/// Returns "file:line", or "" if no frame was the user's.
std::string describeSource(array::Source source);
/// Returns a number that tells apart the places of the whole call stack.
uint64_t hashCallStack();

} // namespace dagplan::python
