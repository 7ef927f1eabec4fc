add_library(DagplanAllocation STATIC
  Check.cpp
  FirstFit.cpp
  Problem.cpp
  Search.cpp
  Solve.cpp
  Sweep.cpp)
target_link_libraries(DagplanAllocation PUBLIC DagplanSupport)
