find_package(PkgConfig REQUIRED)
pkg_check_modules(Zip REQUIRED IMPORTED_TARGET GLOBAL libzip)

add_library(DagplanSupport STATIC
  Array.cpp
  DType.cpp
  Files.cpp
  Npy.cpp
  Npz.cpp
  StagedOutput.cpp)
target_link_libraries(DagplanSupport PRIVATE PkgConfig::Zip)
