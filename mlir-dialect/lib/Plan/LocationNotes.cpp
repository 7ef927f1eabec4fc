// Keeps notes as the metadata of a fused location, inside the location that
// names the node.

#include "dagplan/Dialect/Plan/LocationNotes.h"

#include "dagplan/Dialect/Dag/DagOps.h"

#include "llvm/Support/Path.h"

using namespace mlir;

namespace dagplan::plan {
namespace {

Location withoutName(Location location) {
  auto named = dyn_cast<NameLoc>(location);
  return named ? named.getChildLoc() : location;
}

} // namespace

Source sourceOf(Location location) {
  Source source;
  if (auto named = dyn_cast<NameLoc>(location))
    source.id = named.getName();
  Location origin = withoutName(location);
  if (auto noted = dyn_cast<FusedLocWith<ArrayAttr>>(origin);
      noted && !noted.getLocations().empty())
    origin = noted.getLocations().front();
  origin = dag::withoutShares(origin);
  if (auto fields = dyn_cast<FusedLocWith<DictionaryAttr>>(origin)) {
    source.label = fields.getMetadata().getAs<StringAttr>("label");
    source.line = fields.getMetadata().getAs<StringAttr>("loc");
  } else if (auto text = dyn_cast<FileLineColLoc>(origin)) {
    source.line = StringAttr::get(
        location.getContext(), llvm::sys::path::filename(text.getFilename()) +
                                   ":" + Twine(text.getLine()));
  }
  return source;
}

Location withNotes(Location location, ArrayRef<Attribute> notes) {
  MLIRContext *context = location.getContext();
  Location noted = FusedLoc::get(context, ArrayRef(withoutName(location)),
                                 ArrayAttr::get(context, notes));
  auto named = dyn_cast<NameLoc>(location);
  return named ? NameLoc::get(named.getName(), noted) : noted;
}

ArrayRef<Attribute> notesOf(Location location) {
  auto noted = dyn_cast<FusedLocWith<ArrayAttr>>(withoutName(location));
  return noted ? noted.getMetadata().getValue() : ArrayRef<Attribute>();
}

} // namespace dagplan::plan
