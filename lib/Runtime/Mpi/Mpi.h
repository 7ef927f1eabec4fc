#pragma once

#include "dagplan/Runtime/Transport/Transport.h"

#include <mpi.h>

namespace dagplan::runtime {

/// Throws an Error with MPI's words unless `code` is MPI_SUCCESS.
void checkMpi(int code);

/// Whether this thread may call MPI. A library's user chooses the thread level,
/// and may end MPI while jobs are still loaded.
bool isMpiUsable();
/// Throws an Error with the reason if it may not.
void checkMpiUsable();

} // namespace dagplan::runtime
