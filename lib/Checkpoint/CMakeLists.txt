add_library(DagplanCheckpoint STATIC
  Agreement.cpp
  Checkpointer.cpp
  Documents.cpp
  Export.cpp
  FirstValues.cpp
  Folder.cpp
  GuardedInputs.cpp
  OpenFile.cpp
  Peers.cpp
  Resume.cpp
  Saver.cpp
  Schedule.cpp
  Schema.cpp
  StateBytes.cpp
  StopSignal.cpp
  Stored.cpp
  WriteRank.cpp)
target_link_libraries(DagplanCheckpoint
  PUBLIC DagplanRuntime PRIVATE nlohmann_json::nlohmann_json)
set_source_files_properties(Checkpointer.cpp
  PROPERTIES COMPILE_DEFINITIONS DAGPLAN_RELEASE="${PROJECT_VERSION}")
