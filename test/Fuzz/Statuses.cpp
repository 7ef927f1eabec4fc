// Fuzzes the reader of run status. The input is a status directory.

#include "Fuzz.h"

#include "dagplan/Runtime/Status/Collector.h"
#include "dagplan/Runtime/Status/Diagnosis.h"
#include "dagplan/Support/Json.h"

#include <algorithm>

using namespace dagplan::status;

namespace dagplan::fuzz {

void tryInput(std::string_view input) {
  std::optional<RunFolder> run;
  succeeds([&] { run = RunFolder::current(unpack(input)); });
  if (!run)
    return;
  Collector collector(*run);
  // At the first time, every host is alive. At the second, all are silent.
  for (double now : {0.0, 1e10}) {
    Snapshot snapshot = collector.snapshot(now);
    require(std::ranges::count(describe(snapshot), '\n') <= 25,
            "a status has at most 25 lines");
    require(succeeds([&] { JsonField::parse(printJson(snapshot), "status"); }),
            "a status prints as JSON");
  }
}

} // namespace dagplan::fuzz
