add_library(DagplanCompilerCommands STATIC
  AnalyzeCommand.cpp
  Diagnose.cpp
  Exhaustion.cpp
  ExplainCommand.cpp
  ImportCommand.cpp
  PlanCommand.cpp
  StandardOutput.cpp)
target_link_libraries(DagplanCompilerCommands PUBLIC DagplanExplain DagplanOrigin)
dagplan_use_mlir(DagplanCompilerCommands)

add_executable(dagplan ExplainFlags.cpp Main.cpp PlanFlags.cpp)
target_link_libraries(dagplan
  PRIVATE DagplanCompilerCommands DagplanRunCommands DagplanUsage)
# Optimising CLI11 doubles these files' build time and gains nothing.
target_compile_options(dagplan PRIVATE -O0)
