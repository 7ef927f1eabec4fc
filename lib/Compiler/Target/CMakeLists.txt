# The interface to a target, the code generation that targets share, and the targets.

dagplan_library(Target . MLIR LINK DagplanMachine DagplanScalar DagplanLld)

# The descriptions of machines are a library of their own, so that passes link no code generator.
file(GLOB descriptions CONFIGURE_DEPENDS */*Machine.cpp)
add_library(DagplanMachine STATIC ${descriptions})
target_link_libraries(DagplanMachine PUBLIC DagplanPlanDialect)
target_include_directories(DagplanMachine PUBLIC ${PROJECT_BINARY_DIR}/layers/Compiler)
dagplan_use_mlir(DagplanMachine)
get_target_property(generators DagplanTarget SOURCES)
list(FILTER generators EXCLUDE REGEX "Machine\\.cpp$")
set_target_properties(DagplanTarget PROPERTIES SOURCES "${generators}")

# A target's folder may have build steps of its own.
file(GLOB steps CONFIGURE_DEPENDS */*.cmake)
foreach(step ${steps})
  include(${step})
endforeach()
