// Fuzzes the planner. The input is a graph's folder, or the one file
// graph.mlir.

#include "Fuzz.h"
#include "Planning.h"

namespace dagplan::fuzz {

void tryInput(std::string_view input) {
  std::filesystem::path folder = unpack(input), ir = folder / "graph.mlir";
  succeeds([&] {
    Compiler compiler(GraphOptions{{exists(ir) ? ir : folder}});
    tryPlanning(compiler, input);
  });
}

} // namespace dagplan::fuzz
