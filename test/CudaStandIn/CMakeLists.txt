# A libcuda.so.1 for tests, which is never installed. It is built into a folder of its own, so
# that only a process with that folder in LD_LIBRARY_PATH finds it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(CudaStandIn SHARED ${sources})
set_target_properties(CudaStandIn PROPERTIES
  OUTPUT_NAME cuda
  SOVERSION 1
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-in)
# The interpreter may fuse a product and a sum only where the PTX says so.
target_compile_options(CudaStandIn PRIVATE -march=native -ffp-contract=off -fno-math-errno)
# Programs without a sanitizer's runtime load it too.
target_compile_options(CudaStandIn PRIVATE -fno-sanitize=all)
target_precompile_headers(CudaStandIn PRIVATE
  <algorithm> <functional> <map> <memory> <mutex> <random> <set> <span> <unordered_map>)
