# Only the preset `sanitize` gives these the product's coverage to steer by.
add_library(FuzzMain OBJECT Fuzz.cpp Mutate.cpp)
target_link_libraries(FuzzMain PUBLIC DagplanSupport)
target_link_options(FuzzMain INTERFACE -fsanitize=fuzzer)
set_source_files_properties(Mutate.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
add_library(FuzzPlanning STATIC Planning.cpp)
target_link_libraries(FuzzPlanning PUBLIC DagplanPipeline)
dagplan_use_mlir(FuzzPlanning)

# dagplan_fuzzer(<Source> <libraries>...) defines dagplan-fuzz-<source>.
function(dagplan_fuzzer source)
  string(TOLOWER dagplan-fuzz-${source} target)
  add_executable(${target} ${source}.cpp)
  target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  target_link_libraries(${target} PRIVATE FuzzMain ${ARGN})
endfunction()

dagplan_fuzzer(Arrays)
dagplan_fuzzer(Checkpoints DagplanCheckpoint)
dagplan_fuzzer(Expressions FuzzPlanning)
dagplan_fuzzer(Graphs FuzzPlanning)
dagplan_fuzzer(Placements DagplanPlacement)
dagplan_fuzzer(Plans DagplanExplain DagplanRuntime)
dagplan_fuzzer(Statuses DagplanStatus)

target_compile_definitions(dagplan-fuzz-plans
  PRIVATE DAGPLAN_TEST_KERNELS="$<TARGET_FILE:TestKernels>")
add_dependencies(dagplan-fuzz-plans TestKernels)
