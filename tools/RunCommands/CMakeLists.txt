# The commands that need no compiler, which `dagplan` and `dagplan-run` share.

dagplan_library(RunCommands . LINK DagplanPlacedMemory DagplanPlacement DagplanRun DagplanUsage)
# These files are slow to optimise, and their code runs only once.
set_source_files_properties(CheckpointCommand.cpp PlaceCommand.cpp RunCommands.cpp
  PROPERTIES COMPILE_OPTIONS -O0)
add_dependencies(DagplanRunCommands DagplanMpiPlugins)
