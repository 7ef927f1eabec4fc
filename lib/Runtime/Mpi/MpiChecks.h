// Checks on MPI's return codes, and on whether MPI may be called at all.

#pragma once

#include <mpi.h>

namespace dagplan::runtime {

/// Throws an Error with MPI's message unless `code` is MPI_SUCCESS.
void checkMpi(int code);

/// Whether this thread may call MPI. A program that uses dagplan as a library
/// chooses the thread level, and may finalise MPI while jobs are still loaded.
bool isMpiUsable();
/// Throws an Error with the reason unless `isMpiUsable()`.
void checkMpiUsable();

} // namespace dagplan::runtime
