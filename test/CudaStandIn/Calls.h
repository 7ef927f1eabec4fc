#pragma once

#include "Machine.h"

/// The driver's calls, by their names in dagplan::cuda::Driver. Each returns,
/// or throws a Refusal.
namespace standin::calls {

#define STAND_IN_DECLARE(member, symbol, ...) void member(__VA_ARGS__);
DAGPLAN_CUDA_CALLS(STAND_IN_DECLARE)
#undef STAND_IN_DECLARE

} // namespace standin::calls
