// Implements the versions, statuses and communicators of dagplan-c/Core.h.

#include "CAPI/Boundary.h"

#include "dagplan/Runtime/Core/StartUp.h"

#include <cmath>

using namespace dagplan;
using namespace dagplan::capi;

int dagplanApiVersion() { return DAGPLAN_API_VERSION; }
const char *dagplanVersion() { return DAGPLAN_VERSION; }

DagplanCode dagplanStatusCode(const DagplanStatus *status) {
  return status ? status->code : DagplanOk;
}

const char *dagplanStatusMessage(const DagplanStatus *status) {
  return status ? status->message.c_str() : "";
}

void dagplanStatusDestroy(DagplanStatus *status) {
  if (status && !status->isStatic)
    delete status;
}

const char *dagplanDTypeName(DagplanDType dtype) {
  // The names are string literals, so they end in a zero byte.
  return static_cast<unsigned>(dtype) <= DagplanComplex128
             ? dtypeName(DType(dtype)).data()
             : nullptr;
}

DagplanStatus *dagplanCommunicatorCreate(int comm, DagplanCommunicator **out) {
  return create(out, [&] {
    return std::make_unique<DagplanCommunicator>(
        DagplanCommunicator{runtime::joinMpi(comm, INFINITY)});
  });
}

void dagplanCommunicatorDestroy(DagplanCommunicator *communicator) {
  delete communicator;
}

DagplanStatus *dagplanCommunicatorCoreShare(DagplanCommunicator *communicator,
                                            int *threads) {
  return guarded([&] {
    *notNull(threads, "threads") =
        runtime::shareOfCores(*notNull(communicator, "communicator")->peers);
  });
}
