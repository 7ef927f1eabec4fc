dagplan_mlir_library(DagplanDriver
  MemoryBudget.cpp
  Pipeline.cpp
  Planner.cpp
  Storage.cpp
  LINK DagplanCodegen DagplanConversion DagplanEmit DagplanGraphTransforms
    DagplanTransferTransforms)
