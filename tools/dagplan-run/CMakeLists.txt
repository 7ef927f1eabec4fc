add_executable(dagplan-run Main.cpp)
target_link_libraries(dagplan-run PRIVATE DagplanRunCommands)
target_compile_options(dagplan-run PRIVATE -O0)
