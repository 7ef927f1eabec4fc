add_library(DagplanPlanFormat STATIC
  Parse.cpp
  Plan.cpp
  PlanFolder.cpp
  Print.cpp
  Verify.cpp
  VerifyActions.cpp
  VerifyDeclarations.cpp
  VerifyMemory.cpp)
target_link_libraries(DagplanPlanFormat
  PUBLIC DagplanSupport PRIVATE nlohmann_json::nlohmann_json)
