#include "dagplan/Dialect/Plan/Placement.h"

#include "dagplan/Format/Placement/Errors.h"
#include "dagplan/Format/Placement/Problem.h"
#include "dagplan/Verify/CheckPlacement.h"

using namespace mlir;

namespace dagplan::plan {
namespace {

format::PageRun toRun(PagesAttr pages) {
  return {pages.getFirst(), pages.getCount(), pages.getDevice()};
}

template <typename Element>
SmallVector<Element> toAttrs(MLIRContext *context,
                             ArrayRef<format::PageRun> runs) {
  SmallVector<Element> attrs;
  for (auto [first, count, device] : runs)
    attrs.push_back(PagesAttr::get(context, first, count, device));
  return attrs;
}

} // namespace

DevicesAttr devicesOf(RankOp rank) {
  auto devices = rank->getAttrOfType<DevicesAttr>(devicesAttrName);
  if (devices)
    placement::checkPageBytes(devices.getPageBytes());
  return devices;
}

void setPlacement(Value buffer, const format::Placement &placement) {
  MLIRContext *context = buffer.getContext();
  buffer.getDefiningOp()->setDiscardableAttr(
      placementAttrName,
      PlacementAttr::get(context, placement.spec, placement.grid,
                         toAttrs<PagesAttr>(context, placement.runs),
                         placement.localBytes));
}

format::Placement placementOf(Value buffer, DevicesAttr devices) {
  auto attr =
      buffer.getDefiningOp()->getAttrOfType<PlacementAttr>(placementAttrName);
  if (!attr)
    fail(dag::describeNode(buffer.getLoc()), ": its buffer has no placement");
  format::Placement result{
      attr.getSpec().str(), attr.getGrid().vec(), {}, attr.getLocalBytes()};
  llvm::append_range(result.runs, llvm::map_range(attr.getRuns(), toRun));
  placement::checkRuns(
      result.runs, placement::divideUp(bytesOf(buffer), devices.getPageBytes()),
      placement::countPositions(devices.getGrid()));
  return result;
}

void setArenaPages(RankOp rank, ArrayRef<format::PageRun> pages) {
  MLIRContext *context = rank.getContext();
  rank->setDiscardableAttr(
      arenaPagesAttrName,
      ArrayAttr::get(context, toAttrs<Attribute>(context, pages)));
}

std::vector<format::PageRun> arenaPagesOf(RankOp rank) {
  std::vector<format::PageRun> runs;
  if (auto list = rank->getAttrOfType<ArrayAttr>(arenaPagesAttrName))
    for (Attribute entry : list)
      if (auto pages = dyn_cast<PagesAttr>(entry))
        runs.push_back(toRun(pages));
  return runs;
}

} // namespace dagplan::plan
