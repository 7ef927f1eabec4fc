# The libraries, from the lowest layer up. Only Compiler, Explain and Origin use LLVM.

find_package(nlohmann_json REQUIRED GLOBAL)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Zip REQUIRED IMPORTED_TARGET GLOBAL libzip)
pkg_check_modules(XxHash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

dagplan_library(Support Support
  LINK nlohmann_json::nlohmann_json PkgConfig::XxHash PkgConfig::Zip)

dagplan_library(Rules Rules LINK DagplanSupport)
dagplan_library(Array Array LINK DagplanRules)
dagplan_library(Format Format LINK DagplanSupport)
dagplan_library(Verify Verify LINK DagplanFormat)
dagplan_library(Allocation Solvers/Allocation LINK DagplanFormat)
dagplan_library(Placement Solvers/Placement LINK DagplanAllocation)
dagplan_library(Transfers Solvers/Transfers LINK DagplanFormat)

add_subdirectory(Runtime)

if(DAGPLAN_BUILD_COMPILER)
  add_subdirectory(Compiler)

  # It uses only the runtime's interfaces, so that the planner's library need not link the runtime.
  dagplan_library(Origin Origin MLIR LINK DagplanPipeline)
  target_include_directories(DagplanOrigin PUBLIC ${PROJECT_BINARY_DIR}/layers/Runtime)

  dagplan_library(Explain Explain MLIR LINK DagplanPipeline)
  file(GLOB page_files CONFIGURE_DEPENDS Explain/Page/*)
  set_source_files_properties(Explain/PageFiles.cpp PROPERTIES
    OBJECT_DEPENDS "${page_files}" SKIP_PRECOMPILE_HEADERS ON
    COMPILE_DEFINITIONS DAGPLAN_PAGE="${CMAKE_CURRENT_SOURCE_DIR}/Explain/Page/")
endif()

add_subdirectory(CAPI)
