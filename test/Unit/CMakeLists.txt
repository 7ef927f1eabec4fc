find_package(GTest REQUIRED)

add_library(TestKernels MODULE Kernels.c)
# libFuzzer would go on reading its counters after it is unloaded.
target_compile_options(TestKernels PRIVATE -fno-sanitize=fuzzer-no-link)

# Each unit test lies in the folder that mirrors its library.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/test/*Test.cpp)
add_executable(dagplan-unit-tests Fixtures.cpp Network.cpp ${sources})
target_link_libraries(dagplan-unit-tests
  PRIVATE DagplanPlacement DagplanRules DagplanRuntime DagplanStatus DagplanTransfers GTest::gtest_main)
target_compile_definitions(dagplan-unit-tests
  PRIVATE DAGPLAN_TEST_KERNELS="$<TARGET_FILE:TestKernels>")
target_include_directories(dagplan-unit-tests PRIVATE .)
target_compile_options(dagplan-unit-tests PRIVATE -O0)
target_precompile_headers(dagplan-unit-tests PRIVATE <gtest/gtest.h> <filesystem>)
add_dependencies(dagplan-unit-tests TestKernels)

add_test(NAME unit COMMAND dagplan-unit-tests)
set_tests_properties(unit PROPERTIES TIMEOUT 300)
