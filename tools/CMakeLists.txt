add_subdirectory(dagplan-run)
