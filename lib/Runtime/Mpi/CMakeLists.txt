# Open MPI and MPICH differ in ABI, so each that is installed gets a plugin. It
# does not link MPI, because it must use the library that the process has.
add_custom_target(DagplanMpiPlugins)

function(dagplan_mpi_plugin name package)
  pkg_check_modules(${name} ${package})
  if(NOT ${name}_FOUND)
    return()
  endif()
  set(target dagplan-mpi-${name})
  add_library(${target} MODULE DeadlockDetector.cpp MpiCommunicator.cpp MpiTransport.cpp)
  target_include_directories(${target} SYSTEM PRIVATE ${${name}_INCLUDE_DIRS})
  target_include_directories(${target}
    PRIVATE $<TARGET_PROPERTY:DagplanRuntime,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(${target} PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  set_property(GLOBAL APPEND PROPERTY DAGPLAN_MPI_PLUGINS ${target})
  add_dependencies(DagplanMpiPlugins ${target})
endfunction()

find_package(PkgConfig REQUIRED)
dagplan_mpi_plugin(openmpi ompi-c)
dagplan_mpi_plugin(mpich mpich)
