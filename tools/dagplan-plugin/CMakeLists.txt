add_library(dagplan-plugin MODULE Plugin.cpp)
target_link_libraries(dagplan-plugin PRIVATE DagplanPipeline DagplanLinalg)
set_source_files_properties(Plugin.cpp PROPERTIES
  COMPILE_DEFINITIONS DAGPLAN_VERSION="${PROJECT_VERSION}")
dagplan_use_mlir(dagplan-plugin)
