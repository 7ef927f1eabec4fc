cmake_minimum_required(VERSION 3.25)
project(dagplan VERSION 0.1.0 LANGUAGES C CXX)

option(DAGPLAN_BUILD_COMPILER "Off builds only the runtime, and needs no LLVM" ON)
option(DAGPLAN_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
set(DAGPLAN_SANITIZERS "" CACHE STRING "What to give clang's -fsanitize")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# Headers take most of the time of the compiler and of clang-tidy, so the
# sources of a target are compiled as one file.
option(CMAKE_UNITY_BUILD "Off is slower from cold, and quicker after one edit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# Plain -fPIC, because CMake's own switch gives executables -fPIE, which cannot
# share a precompiled header with the libraries.
add_compile_options(-fPIC -Wall -Wextra -Wno-unused-parameter
  -Wno-missing-field-initializers)
# On x86-64, char is signed and the baseline cannot fuse a multiplication with an addition. With
# the same rules on AArch64, the planner computes the same constants and costs on both.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_compile_options(-ffp-contract=off -fsigned-char)
endif()
# A header that is private to its layer is named from lib/.
include_directories(lib)
include(cmake/Library.cmake)
if(DAGPLAN_SANITIZERS)
  include(cmake/Sanitizers.cmake)
endif()

if(DAGPLAN_BUILD_COMPILER)
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp" -fdiagnostics-absolute-paths)
  add_link_options(-fuse-ld=lld)
  include(cmake/Mlir.cmake)
  add_subdirectory(mlir-dialect)
endif()
add_subdirectory(lib)
# What lies above the layers may use any of them.
include_directories(include tools)
add_subdirectory(tools)
if(DAGPLAN_BUILD_COMPILER)
  add_subdirectory(python)
  if(DAGPLAN_BUILD_TESTS)
    enable_testing()
    add_subdirectory(test)
    add_subdirectory(bench)
  endif()
endif()

include(cmake/Install.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Package.cmake)
endif()
