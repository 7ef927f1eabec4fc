# These link no LLVM.
add_subdirectory(Support)

# These use MLIR.
