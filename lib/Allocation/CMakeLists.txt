add_library(DagplanAllocation STATIC
  Check.cpp
  FirstFit.cpp
  Problem.cpp
  Solve.cpp)
target_link_libraries(DagplanAllocation PUBLIC DagplanSupport)
