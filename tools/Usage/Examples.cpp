// Lists the example command lines that end each subcommand's help.

#include "Examples.h"

#include <array>

namespace dagplan {

std::span<const Example> examples() {
  static constexpr auto all = std::to_array<Example>({
      {"", "Compile a graph", "@ plan graph/ -o plan", true},
      {"", "Run its plan",
       "@ run plan --inputs in/ --outputs out/ --steps 100"},
      {"", "See a command's options and examples", "@ run --help"},

      {"import", "Read a graph as IR", "@ import graph/"},
      {"import", "Keep it as bytecode, with a size fixed",
       "@ import graph/ --size n=1000 -o graph.mlirbc"},

      {"analyze", "What must be in memory", "@ analyze graph/"},
      {"analyze", "What pytato would store",
       "@ analyze graph/ --strategy mpms --json"},
      {"analyze", "What a plan stores", "@ analyze graph/ --strategy auto"},

      {"plan", "For this processor", "@ plan graph/ -o plan"},
      {"plan", "For any processor with AVX2, in 1 GB of scratch memory",
       "@ plan graph/ -o plan --cpu x86-64-v3 --memory-budget 1000000000"},
      {"plan", "For four GPUs on each rank",
       "@ plan graph/ -o plan --target cuda --gpu-arch sm_90 --devices 4"},
      {"plan", "Only check that a step stays small",
       "@ plan graph/ -o plan --target none --max-kernels 120"},

      {"emit", "Finish what dagplan-opt --dagplan-pipeline has made",
       "@ emit planned.mlirbc -o plan"},

      {"run", "Take 100 steps, and keep the last one's outputs",
       "@ run plan --inputs in/ --outputs out/ --steps 100"},
      {"run", "Plan a graph first", "@ run graph/ --inputs in/", true},
      {"run", "Find the slow kernels",
       "@ run plan --inputs in/ --steps 100 --profile"},
      {"run", "With a process for each rank",
       "mpiexec -n 4 @ run plan --inputs in/ --status-dir status/"},
      {"run", "Save as it goes; after a kill, the same command goes on",
       "@ run plan --inputs in/ --steps 9000 --checkpoint saved/ "
       "--checkpoint-every 500 --resume"},

      {"explain", "The costliest kernels and buffers", "@ explain plan"},
      {"explain", "What became of a line of your program",
       "@ explain graph/ --node solver.py:42"},
      {"explain", "A page with the times of a profiled run",
       "@ explain plan --profile profile.json --html plan.html"},

      {"diff", "Before and after a change", "@ diff old-plan new-plan"},

      {"verify", "After copying a plan", "@ verify plan"},
      {"verify", "Ranks that were planned apart", "@ verify plan0 plan1"},

      {"show", "Read a step's groups and messages", "@ show plan"},
      {"show", "Test them", "@ show plan | FileCheck-22 step.check"},

      {"checkpoint", "What a run has saved", "@ checkpoint inspect saved/"},
      {"checkpoint", "What it would save", "@ checkpoint layout plan"},
      {"checkpoint inspect", "All of a run's", "@ checkpoint inspect saved/"},
      {"checkpoint inspect", "One of them",
       "@ checkpoint inspect saved/step-500 --json"},
      {"checkpoint verify", "Look for damage", "@ checkpoint verify saved/"},
      {"checkpoint export", "The newest one's states, for NumPy or a new run",
       "@ checkpoint export saved/ -o states/"},
      {"checkpoint layout", "What would be saved after 500 steps",
       "@ checkpoint layout plan --step 500"},

      {"status", "Of a run with --status-dir status/", "@ status status/"},
      {"status", "Follow it to its end",
       "@ status status/ --wait finished --timeout 600"},

      {"place", "Deal a matrix's rows to four GPUs",
       "@ place --shape 20000,4000 --itemsize 8 --grid 4 --spec "
       "'blocked(0),whole'"},
  });
  return all;
}

} // namespace dagplan
