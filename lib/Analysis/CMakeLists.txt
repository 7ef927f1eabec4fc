dagplan_mlir_library(DagplanAnalysis
  Materialization.cpp
  MaterializationChecker.cpp
  Messages.cpp
  Partition.cpp
  PartitionChecker.cpp
  LINK DagplanDagDialect DagplanMessages)
