// Ends the program with the message of any call of dagplan that fails.

#pragma once

#include <dagplan-c/Core.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(DagplanStatus *status) {
  if (status) {
    fprintf(stderr, "error: %s\n", dagplanStatusMessage(status));
    exit(1);
  }
}
