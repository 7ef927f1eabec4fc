// Declares one function for each driver call that dagplan makes, under its name
// in dagplan::cuda::Driver. A function fails by throwing a Refusal.

#pragma once

#include "SimulatedMachine.h"

namespace standin::calls {

#define STAND_IN_DECLARE(member, symbol, ...) void member(__VA_ARGS__);
DAGPLAN_CUDA_CALLS(STAND_IN_DECLARE)
#undef STAND_IN_DECLARE

} // namespace standin::calls
