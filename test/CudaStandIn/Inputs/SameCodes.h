#include "../Status.h"

#include <cuda.h>

#define SAME(name, official, number) static_assert(official == (number));
STAND_IN_CODES(SAME)
