# Builds the package in build/python, laid out as it is in the wheel.

if(EXISTS ${PROJECT_BINARY_DIR}/venv/bin/python3 AND NOT SKBUILD)
  set(Python_EXECUTABLE ${PROJECT_BINARY_DIR}/venv/bin/python3)
endif()
find_package(Python 3.11 COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT Python_FOUND OR NOT nanobind_DIR)
  message(STATUS "No Python package: it needs Python's headers and nanobind")
  return()
endif()
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/dagplan)

# The second loads LLVM, so it is imported only to plan. The stable ABI takes
# effect in a wheel for Python 3.12 or later.
nanobind_add_module(_core NOMINSIZE STABLE_ABI NB_SUPPRESS_WARNINGS
  native/CheckpointedRun.cpp
  native/Checkpointer.cpp
  native/CoreModule.cpp
  native/Glue.cpp
  native/GpuArray.cpp
  native/Job.cpp
  native/Monitor.cpp
  native/Placement.cpp
  native/ResultCheck.cpp
  native/ResultPool.cpp)
nanobind_add_module(_planner STABLE_ABI NB_SUPPRESS_WARNINGS
  native/Glue.cpp
  native/PlannerModule.cpp)
nanobind_add_module(_array NOMINSIZE STABLE_ABI NB_SUPPRESS_WARNINGS
  native/Array/ArrayModule.cpp
  native/Array/CallStacks.cpp
  native/Array/Handle.cpp
  native/Array/SourceLines.cpp)
target_link_libraries(_array PRIVATE DagplanArray)
target_link_libraries(_core PRIVATE dagplan-runtime)
target_link_libraries(_planner PRIVATE dagplan-planner)
set_target_properties(_array _core _planner PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
add_custom_target(DagplanPython DEPENDS _array _core _planner)

file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS dagplan/*)
foreach(path ${sources} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  cmake_path(GET path FILENAME name)
  cmake_path(RELATIVE_PATH path BASE_DIRECTORY ${package})
  if(NOT name STREQUAL __pycache__)
    file(CREATE_LINK ${path} ${package}/${name} SYMBOLIC)
  endif()
endforeach()

# The modules have nanobind compiled in, and with it a hash map whose licence
# is its header's first comment.
file(GLOB licence ${nanobind_DIR}/../../nanobind-*.dist-info/licenses/LICENSE)
file(READ ${nanobind_DIR}/../ext/robin_map/include/tsl/robin_map.h header)
string(FIND "${header}" "*/" end)
string(SUBSTRING "${header}" 0 ${end} comment)
file(CONFIGURE OUTPUT licenses/robin-map.txt CONTENT "${comment}*/\n")
configure_file(${licence} licenses/nanobind.txt COPYONLY)
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/licenses DESTINATION share/doc/dagplan
  COMPONENT python EXCLUDE_FROM_ALL)
