# The libraries that load a plan and step it. None of them links LLVM.

find_package(Threads REQUIRED)

# Includes run one way: Cpu and Cuda use Core, and Core uses Transport.
dagplan_library(Runtime Core Cpu Cuda Transport
  LINK DagplanVerify Threads::Threads ${CMAKE_DL_LIBS})
# This file measures the rate of fused multiply-adds.
set_source_files_properties(Cpu/CpuPeaks.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
dagplan_library(PlacedMemory Placement LINK DagplanRuntime)

dagplan_library(Checkpoint Checkpoint LINK DagplanRuntime)
set_source_files_properties(Checkpoint/Checkpointer.cpp
  PROPERTIES COMPILE_DEFINITIONS DAGPLAN_RELEASE="${PROJECT_VERSION}")

dagplan_library(Status Status LINK DagplanFormat)
dagplan_library(Run Run LINK DagplanCheckpoint DagplanStatus)

add_subdirectory(Mpi)
