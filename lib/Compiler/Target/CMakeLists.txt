# The interface to a target, the code generation that targets share, and the targets.

# lld's own CMake package would pull in the static LLVM beside the shared one.
find_library(LLD_ELF lldELF HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_library(LLD_COMMON lldCommon HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)

dagplan_library(Target . MLIR LINK DagplanMachine DagplanScalar ${LLD_ELF} ${LLD_COMMON} z zstd)

# The descriptions of machines are a library of their own, so that passes link no code generator.
file(GLOB descriptions CONFIGURE_DEPENDS */*Machine.cpp)
add_library(DagplanMachine STATIC ${descriptions})
target_link_libraries(DagplanMachine PUBLIC DagplanPlanDialect)
dagplan_use_mlir(DagplanMachine)
get_target_property(generators DagplanTarget SOURCES)
list(FILTER generators EXCLUDE REGEX "Machine\\.cpp$")
set_target_properties(DagplanTarget PROPERTIES SOURCES "${generators}")

set(complex_math ${CMAKE_CURRENT_BINARY_DIR}/ComplexMath.bc)
add_custom_command(OUTPUT ${complex_math} DEPENDS NVPTX/ComplexMath.c
  COMMAND ${CMAKE_C_COMPILER} --target=nvptx64-nvidia-cuda -march=sm_75 --cuda-feature=+ptx63 -nogpulib -O1
    -ffreestanding -fno-math-errno -ffp-contract=off -Wno-unknown-cuda-version -emit-llvm -c ComplexMath.c -o ${complex_math}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/NVPTX)
set_source_files_properties(NVPTX/ComplexMathBitcode.cpp PROPERTIES
  OBJECT_DEPENDS ${complex_math} SKIP_PRECOMPILE_HEADERS ON
  COMPILE_DEFINITIONS DAGPLAN_COMPLEX_MATH="${complex_math}")
