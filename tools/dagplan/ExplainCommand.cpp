// Implements `dagplan explain` and `dagplan diff`: makes the reports, and sends
// each view to its file or to standard output.

#include "Commands.h"

#include "dagplan/Explain/GraphReport.h"
#include "dagplan/Explain/Views.h"
#include "dagplan/Format/PlanFolder.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"

#include "llvm/Support/raw_ostream.h"

namespace dagplan {
namespace {

using report::maxDrawnRanks;

report::Report reportOn(const std::vector<std::string> &paths,
                        const ExplainOptions &options) {
  if (!format::isPlanFolder(paths.front())) {
    ExitOnExhaustion guard;
    return report::reportOnGraph({paths, options.graph.sizes}, options.plan);
  }
  if (paths.size() > 1)
    fail(paths.front(), " is a plan, and so cannot go with ", paths[1]);
  return report::loadReport(paths.front());
}

void requireGraph(const ExplainOptions &options, bool hasGraph) {
  if (!hasGraph && !options.planningOption.empty())
    fail(options.planningOption, " applies to a graph, and ",
         options.graph.paths.front(), " is a plan already");
}

} // namespace

void explainCommand(const ExplainOptions &options) {
  std::optional<StagedFile> html, dot;
  for (auto [file, path] :
       {std::pair(&html, options.html), {&dot, options.dot}})
    if (path && *path != "-")
      file->emplace(*path);
  report::Report report = reportOn(options.graph.paths, options);
  requireGraph(options, report.hasGraph);
  if (options.profile)
    addProfile(report, *options.profile);
  for (std::optional<StagedFile> *file : {&html, &dot})
    if (*file)
      (*file)->refuseToReplace(report.files);
  if (html && dot && html->destination() == dot->destination())
    fail("--html and --dot name the same file");
  auto ranks = [&](size_t limit) {
    return chooseRanks(report, options.ranks, limit);
  };

  std::string text;
  auto write = [&](std::optional<StagedFile> &file, const std::string &bytes) {
    if (file)
      writeFile(file->path(), bytes);
    else
      text += bytes;
  };
  if (options.node)
    text = printNodes(report, ranks(SIZE_MAX), *options.node, options.top);
  else if (options.json)
    text = printJson(report, ranks(SIZE_MAX));
  else if (!options.html && !options.dot)
    text = printSummary(report, ranks(1), options.top);
  if (options.html)
    write(html, printHtml(report, ranks(maxDrawnRanks)));
  if (options.dot)
    write(dot, printDot(report, ranks(maxDrawnRanks)));
  for (std::optional<StagedFile> *file : {&html, &dot})
    if (*file)
      (*file)->publish();
  llvm::outs() << text;
  finishOutput();
}

void diffCommand(const ExplainOptions &options) {
  report::Report before = reportOn({options.graph.paths[0]}, options);
  report::Report after = reportOn({options.graph.paths[1]}, options);
  requireGraph(options, before.hasGraph || after.hasGraph);
  llvm::outs() << printDiff(before, after, options.top);
  finishOutput();
}

} // namespace dagplan
