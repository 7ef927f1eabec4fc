// Fuzzes the planner. The input is a graph's folder, or the one file
// graph.mlir.

#include "Fuzz.h"
#include "Planning.h"

namespace dagplan::fuzz {

void tryInput(std::string_view input) {
  std::filesystem::path folder = unpack(input), ir = folder / "graph.mlir";
  succeeds([&] {
    LoadedModule loaded(GraphOptions{{exists(ir) ? ir : folder}});
    tryPlanning(loaded, input);
  });
}

} // namespace dagplan::fuzz
