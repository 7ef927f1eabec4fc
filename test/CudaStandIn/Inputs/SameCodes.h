// Compiles only if each of the stand-in's error codes has the number that
// cuda.h gives it.

#include "ErrorCodes.h"

#include <cuda.h>

#define SAME(name, official, number) static_assert(official == (number));
STAND_IN_CODES(SAME)
