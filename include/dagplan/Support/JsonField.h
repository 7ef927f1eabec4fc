// About to be deleted: include Json.h instead.
#pragma once
#include "dagplan/Support/Json.h"
