// Defines the assertions of the tests that are written in C.

#ifndef DAGPLAN_TEST_EXPECT_H
#define DAGPLAN_TEST_EXPECT_H

#include "dagplan-c/Core.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void expectAt(int line, bool holds, const char *text) {
  if (holds)
    return;
  fprintf(stderr, "line %d: %s\n", line, text);
  exit(1);
}

static inline void expectStatusAt(int line, DagplanStatus *status,
                                  DagplanCode code, const char *words) {
  const char *message = dagplanStatusMessage(status);
  expectAt(line, dagplanStatusCode(status) == code && strstr(message, words),
           message);
  dagplanStatusDestroy(status);
}

#define EXPECT(condition) expectAt(__LINE__, condition, #condition)
#define SUCCEEDS(call) expectStatusAt(__LINE__, call, DagplanOk, "")
#define FAILS(call, code, words) expectStatusAt(__LINE__, call, code, words)

#endif
