add_executable(dagplan-bench-allocate Allocate.cpp)
target_link_libraries(dagplan-bench-allocate PRIVATE DagplanAllocation CLI11::CLI11)
target_compile_options(dagplan-bench-allocate PRIVATE -O0)
