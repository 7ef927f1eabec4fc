dagplan_mlir_library(DagplanCompilerCommands
  AnalyzeCommand.cpp
  Compiler.cpp
  ImportCommand.cpp
  PlanCommand.cpp
  LINK DagplanDriver DagplanImport)

add_executable(dagplan Main.cpp)
target_link_libraries(dagplan PRIVATE DagplanCompilerCommands DagplanRunCommands)
# Optimising CLI11 doubles this file's build time and gains nothing.
target_compile_options(dagplan PRIVATE -O0)
