// Fuzzes scalar expressions. The input is the fields of one map, whose operands
// are of several dtypes.

#include "Fuzz.h"
#include "Planning.h"

#include "dagplan/Support/Fail.h"

namespace dagplan::fuzz {

void tryInput(std::string_view input) {
  std::string graph = concat(R"({
  "format": "dagplan.graph", "version": 1, "outputs": {"y": "y"}, "nodes": [
  {"id": "a", "op": "input", "name": "a", "shape": [3, 5], "dtype": "float64"},
  {"id": "b", "op": "input", "name": "b", "shape": [5], "dtype": "int64"},
  {"id": "c", "op": "input", "name": "c", "shape": [], "dtype": "complex64"},
  {"id": "d", "op": "input", "name": "d", "shape": [3, 1], "dtype": "bool"},
  {"id": "e", "op": "constant", "value": [0, 2, 255, 1, 4], "dtype": "uint8"},
  {"id": "f", "op": "constant", "value": -0.5, "dtype": "float32"},
  {"id": "y", "op": "map", "args": ["a", "b", "c", "d", "e", "f"], )",
                             input, "}]}");
  succeeds([&] {
    LoadedModule loaded(GraphText{graph}, {});
    tryPlanning(loaded, input);
  });
}

} // namespace dagplan::fuzz
