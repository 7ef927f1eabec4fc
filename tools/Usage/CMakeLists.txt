# The help and the usage errors that the commands share.

find_package(CLI11 REQUIRED GLOBAL)

add_library(DagplanUsage STATIC Examples.cpp Usage.cpp)
target_link_libraries(DagplanUsage PUBLIC CLI11::CLI11 PRIVATE DagplanSupport)
target_compile_definitions(DagplanUsage PRIVATE DAGPLAN_VERSION="${PROJECT_VERSION}")
target_compile_options(DagplanUsage PRIVATE -O0)
