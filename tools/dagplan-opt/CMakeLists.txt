add_executable(dagplan-opt Main.cpp)
target_link_libraries(dagplan-opt PRIVATE DagplanPipeline DagplanLinalg)
set_source_files_properties(Main.cpp PROPERTIES
  COMPILE_DEFINITIONS DAGPLAN_VERSION="${PROJECT_VERSION}")
dagplan_use_mlir(dagplan-opt)
