# Finds MLIR 22, and defines how the compiler's libraries are built against it.

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # libMLIR is built with clang, and g++ spells the TypeIDs of traits otherwise.
  message(FATAL_ERROR "dagplan needs clang: configure with --preset release")
endif()

execute_process(COMMAND llvm-config-22 --prefix OUTPUT_VARIABLE llvm_prefix
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(MLIR REQUIRED CONFIG HINTS ${llvm_prefix}/lib/cmake/mlir)
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)

set(DAGPLAN_GENERATED_DIR ${PROJECT_BINARY_DIR}/generated)

add_library(DagplanMlir INTERFACE)
target_include_directories(DagplanMlir SYSTEM
  INTERFACE ${MLIR_INCLUDE_DIRS} ${DAGPLAN_GENERATED_DIR})
target_include_directories(DagplanMlir
  INTERFACE ${PROJECT_SOURCE_DIR}/mlir-dialect/include)
target_link_libraries(DagplanMlir INTERFACE MLIR LLVM)

# lld's own CMake package would pull in the static LLVM beside the shared one.
find_library(LLD_ELF lldELF HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_library(LLD_COMMON lldCommon HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
add_library(DagplanLld INTERFACE)
target_link_libraries(DagplanLld INTERFACE ${LLD_ELF} ${LLD_COMMON} z zstd)

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
add_library(DagplanPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
target_link_libraries(DagplanPrecompiled PRIVATE DagplanMlir)
target_precompile_headers(DagplanPrecompiled PRIVATE
  <mlir/Bytecode/BytecodeOpInterface.h> <mlir/IR/Builders.h>
  <mlir/IR/BuiltinOps.h> <mlir/IR/DialectImplementation.h>
  <mlir/IR/OpImplementation.h> <mlir/Interfaces/SideEffectInterfaces.h>
  <mlir/Pass/Pass.h> <mlir/Pass/PassManager.h> <llvm/ADT/MapVector.h>)

add_custom_target(DagplanTableGen)

# dagplan_tablegen(<file.td> <output under generated/> <mlir-tblgen flags>...)
function(dagplan_tablegen source output)
  set(path ${DAGPLAN_GENERATED_DIR}/${output})
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${path}
    COMMAND mlir-tblgen ${ARGN} ${source} -o ${path} -d ${path}.d
      --write-if-changed -I${PROJECT_SOURCE_DIR}/mlir-dialect/include
      "-I$<JOIN:${MLIR_INCLUDE_DIRS},;-I>"
    DEPENDS ${source} DEPFILE ${path}.d COMMAND_EXPAND_LISTS)
  string(MAKE_C_IDENTIFIER ${output} target)
  add_custom_target(${target} DEPENDS ${path})
  add_dependencies(DagplanTableGen ${target})
endfunction()

function(dagplan_use_mlir target)
  target_link_libraries(${target} PUBLIC DagplanMlir)
  target_precompile_headers(${target} REUSE_FROM DagplanPrecompiled)
  add_dependencies(${target} DagplanTableGen)
endfunction()
