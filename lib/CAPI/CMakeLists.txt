# The shared libraries that implement include/dagplan-c.

include_directories(${PROJECT_SOURCE_DIR}/include)
add_library(DagplanBoundary OBJECT Boundary.cpp)

# dagplan_c_library(<Half>) defines dagplan-<half>, which other
# projects know as dagplan::<half>.
function(dagplan_c_library folder)
  string(TOLOWER ${folder} half)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  set(library dagplan-${half})
  add_library(${library} SHARED ${sources})
  add_library(dagplan::${half} ALIAS ${library})
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
  target_link_libraries(${library} PRIVATE DagplanBoundary)
  # The library is never unloaded, because its idle threads and fork handlers outlast the last call.
  target_link_options(${library} PRIVATE LINKER:-z,nodelete
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
  set_target_properties(${library} PROPERTIES DEFINE_SYMBOL "" EXPORT_NAME ${half})
endfunction()

# The half that runs plans links no LLVM.
dagplan_c_library(Runtime)
target_link_libraries(dagplan-runtime PRIVATE DagplanPlacedMemory DagplanRun)
add_dependencies(dagplan-runtime DagplanMpiPlugins)
set_source_files_properties(Runtime/Core.cpp
  PROPERTIES COMPILE_DEFINITIONS DAGPLAN_VERSION="${PROJECT_VERSION}")

if(DAGPLAN_BUILD_COMPILER)
  dagplan_c_library(Planner)
  target_link_libraries(dagplan-planner
    PUBLIC dagplan-runtime PRIVATE DagplanExplain DagplanOrigin)
  target_precompile_headers(dagplan-planner REUSE_FROM DagplanPrecompiled)
endif()
