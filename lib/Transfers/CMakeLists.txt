add_library(DagplanTransfers STATIC
  Bundles.cpp
  Matching.cpp
  Planner.cpp
  Relays.cpp
  Schedule.cpp
  Staging.cpp)
target_link_libraries(DagplanTransfers PUBLIC DagplanPlanFormat)
