# Test equipment, which is never installed. It has a folder of its own, so that
# only a process with that folder in LD_LIBRARY_PATH finds it.
add_library(CudaStandIn SHARED
  CopyCalls.cpp
  DeviceCalls.cpp
  Exports.cpp
  GraphCalls.cpp
  KernelCalls.cpp
  Machine.cpp
  Memory.cpp
  MemoryCalls.cpp
  Ptx/Collectives.cpp
  Ptx/Comparisons.cpp
  Ptx/Conversions.cpp
  Ptx/Decoder.cpp
  Ptx/Floats.cpp
  Ptx/Integers.cpp
  Ptx/Kernel.cpp
  Ptx/KernelMemory.cpp
  Ptx/Launch.cpp
  Ptx/MemoryAccesses.cpp
  Ptx/Module.cpp
  Ptx/Moves.cpp
  Ptx/Scope.cpp
  Ptx/Statement.cpp
  Ptx/Tokens.cpp
  Schedule.cpp
  Settings.cpp
  StreamCalls.cpp)
set_target_properties(CudaStandIn PROPERTIES
  OUTPUT_NAME cuda
  SOVERSION 1
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-in)
# PTX says where a product and a sum are fused.
target_compile_options(CudaStandIn PRIVATE -march=native -ffp-contract=off -fno-math-errno)
# Programs without a sanitizer's runtime load it too.
target_compile_options(CudaStandIn PRIVATE -fno-sanitize=all)
target_precompile_headers(CudaStandIn PRIVATE
  <algorithm> <functional> <map> <memory> <mutex> <random> <set> <span> <unordered_map>)
