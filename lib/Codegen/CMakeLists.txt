# lld's own CMake package would pull in the static LLVM beside the shared one.
find_library(LLD_ELF lldELF HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_library(LLD_COMMON lldCommon HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)

dagplan_mlir_library(DagplanCodegen
  Backend.cpp
  Compile.cpp
  ComplexOperations.cpp
  ExternKernel.cpp
  KernelFunction.cpp
  Link.cpp
  LoopKernel.cpp
  Memory.cpp
  ObjectCache.cpp
  Operations.cpp
  PrefetchKernel.cpp
  Target.cpp
  TransposeKernel.cpp
  LINK DagplanPlanDialect DagplanScalar ${LLD_ELF} ${LLD_COMMON} z zstd)
