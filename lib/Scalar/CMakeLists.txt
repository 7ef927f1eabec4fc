dagplan_mlir_library(DagplanScalar
  Arithmetic.cpp
  Evaluate.cpp
  Library/Exponential.cpp
  Library/Logarithm.cpp
  Library/Polar.cpp
  Library/Routines.cpp
  Library/Term.cpp
  Library/Trigonometric.cpp
  LongSums.cpp
  Ranges.cpp
  Rewrites.cpp
  Scopes.cpp
  Simplifier.cpp
  LINK DagplanDagDialect)
