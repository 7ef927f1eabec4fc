add_subdirectory(CAPI)
add_subdirectory(CudaStandIn)
add_subdirectory(Fuzz)
add_subdirectory(Unit)

# Small programs that lit tests drive.
add_executable(dagplan-test-tile-arrays Runtime/Core/TileArrays.cpp)
add_executable(dagplan-test-wrong-sizes Runtime/Transport/WrongSizes.cpp)
add_executable(dagplan-test-rank-trace Runtime/Cuda/RankTrace.cpp)
target_link_libraries(dagplan-test-rank-trace PRIVATE DagplanRuntime)
target_link_libraries(dagplan-test-tile-arrays PRIVATE DagplanRuntime)
target_link_libraries(dagplan-test-wrong-sizes PRIVATE DagplanRuntime)

# It is preloaded into programs that have no sanitizer too.
add_library(dagplan-test-faults MODULE Runtime/Checkpoint/Faults.cpp)
target_compile_options(dagplan-test-faults PRIVATE -fno-sanitize=all)
target_link_options(dagplan-test-faults PRIVATE -fno-sanitize=all)

add_test(NAME lit COMMAND ${LLVM_TOOLS_BINARY_DIR}/lit -sv ${CMAKE_CURRENT_SOURCE_DIR}
  -Dbuild=${PROJECT_BINARY_DIR} -Dllvm=${LLVM_TOOLS_BINARY_DIR}
  -Dsanitizer=${DAGPLAN_SANITIZER_RUNTIME})
if(NOT DAGPLAN_SANITIZERS)
  set_tests_properties(lit PROPERTIES TIMEOUT 1200)
endif()
