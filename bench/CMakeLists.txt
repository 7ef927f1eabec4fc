add_executable(dagplan-bench-allocate Allocate.cpp)
target_link_libraries(dagplan-bench-allocate PRIVATE DagplanAllocation DagplanVerify CLI11::CLI11)
target_compile_options(dagplan-bench-allocate PRIVATE -O0)

add_executable(dagplan-bench-rank-maps RankMaps.cpp)
target_link_libraries(dagplan-bench-rank-maps PRIVATE DagplanStatus)
