// Implements the function of dagplan-c/Planner.h that writes a plan's page.

#include "dagplan-c/Planner.h"

#include "CAPI/Boundary.h"
#include "dagplan/Explain/Views.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/StagedOutput.h"

using namespace dagplan;
using namespace dagplan::capi;

DagplanStatus *dagplanExplainPlan(const char *folder, const char *profile,
                                  const char *title, const char *page) {
  return guarded([&] {
    StagedFile file(notNull(page, "page"));
    report::Report plan = report::loadReport(notNull(folder, "folder"));
    if (title)
      plan.title = title;
    if (profile)
      addProfile(plan, profile, "the profile");
    file.refuseToReplace(plan.files);
    writeFile(file.path(),
              printHtml(plan, chooseRanks(plan, {}, report::maxDrawnRanks)));
    file.publish();
  });
}
