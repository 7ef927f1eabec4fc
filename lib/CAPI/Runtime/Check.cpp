// Implements the runtime's half of dagplan-c/Check.h.

#include "dagplan-c/Check.h"

#include "Handles.h"

using namespace dagplan;
using namespace dagplan::capi;

static_assert(DagplanCheckFinite == int(runtime::CheckMode::Finite) &&
              DagplanCheckNan == int(runtime::CheckMode::Nan));

DagplanStatus *dagplanJobOptionsSetCheck(DagplanJobOptions *options,
                                         DagplanCheck check) {
  return guarded([&] {
    if (unsigned(check) > DagplanCheckNan)
      throw InvalidArgument(concat("there is no check ", int(check)));
    notNull(options, "options")->job.check = runtime::CheckMode(check);
  });
}

DagplanStatus *dagplanRankExemptOutput(DagplanRank *rank, size_t index,
                                       bool isExempt) {
  return guarded([&] {
    elementAt(notNull(rank, "rank")->rank->plan().outputs, index, "output");
    rank->rank->exemptOutput(index, isExempt);
  });
}

DagplanStatus *dagplanRankIsOutputClean(const DagplanRank *rank, size_t index,
                                        bool *isClean) {
  return guarded([&] {
    elementAt(notNull(rank, "rank")->rank->plan().outputs, index, "output");
    *notNull(isClean, "isClean") = rank->rank->isOutputClean(index);
  });
}

DagplanStatus *dagplanStatusCreate(DagplanCode code, const char *message) {
  DagplanStatus *created = nullptr;
  DagplanStatus *failure = guarded([&] {
    if (code == DagplanOk || unsigned(code) > DagplanNotFinite)
      throw InvalidArgument("a status must describe a failure");
    created = new DagplanStatus{code, notNull(message, "message")};
  });
  return failure ? failure : created;
}

DagplanStatus *dagplanJobSetDiagnoser(DagplanJob *job,
                                      DagplanDiagnoser diagnoser,
                                      void *context) {
  auto diagnose =
      [=](const runtime::FailedStep &step) -> std::optional<std::string> {
    DagplanFailedStep handle{step};
    std::unique_ptr<DagplanStatus, void (*)(DagplanStatus *)> status(
        diagnoser(&handle, context), dagplanStatusDestroy);
    if (status && status->code != DagplanNotFinite)
      throw Error(status->message);
    return status ? std::optional(status->message) : std::nullopt;
  };
  return guarded([&] {
    notNull(job, "job")
        ->job->setDiagnoser(diagnoser ? diagnose : runtime::Diagnoser());
  });
}
