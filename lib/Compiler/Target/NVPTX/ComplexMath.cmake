# Compiles ComplexMath.c to the bitcode that ComplexMathBitcode.cpp embeds.

set(complex_math ${CMAKE_CURRENT_BINARY_DIR}/ComplexMath.bc)
add_custom_command(OUTPUT ${complex_math} DEPENDS NVPTX/ComplexMath.c
  COMMAND ${CMAKE_C_COMPILER} --target=nvptx64-nvidia-cuda -march=sm_75 --cuda-feature=+ptx63 -nogpulib -O1
    -ffreestanding -fno-math-errno -ffp-contract=off -Wno-unknown-cuda-version -emit-llvm -c ComplexMath.c -o ${complex_math}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/NVPTX)
set_source_files_properties(NVPTX/ComplexMathBitcode.cpp PROPERTIES
  OBJECT_DEPENDS ${complex_math} SKIP_PRECOMPILE_HEADERS ON
  COMPILE_DEFINITIONS DAGPLAN_COMPLEX_MATH="${complex_math}")
