// Keeps a node's id, file, rank and source line in an MLIR location, and
// formats them for messages.

#include "dagplan/Dialect/Dag/DagOps.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace dagplan::dag {

Location originLocation(MLIRContext *context, StringRef file,
                        std::optional<int64_t> rank, StringRef loc) {
  Builder builder(context);
  NamedAttrList fields;
  fields.append("file", builder.getStringAttr(file));
  if (!loc.empty())
    fields.append("loc", builder.getStringAttr(loc));
  if (rank)
    fields.append("rank", builder.getI64IntegerAttr(*rank));
  return builder.getFusedLoc({}, fields.getDictionary(context));
}

Location nodeLocation(StringRef id, Location origin) {
  return NameLoc::get(StringAttr::get(origin.getContext(), id), origin);
}

StringRef nodeId(Location location) {
  auto named = dyn_cast<NameLoc>(location);
  return named ? named.getName().getValue() : "";
}

std::string describeNode(Location location) {
  SmallVector<std::string> parts;
  StringAttr loc;
  if (auto origin = location->findInstanceOf<FusedLocWith<DictionaryAttr>>()) {
    DictionaryAttr fields = origin.getMetadata();
    if (auto file = fields.getAs<StringAttr>("file"))
      parts.push_back(file.str());
    if (auto rank = fields.getAs<IntegerAttr>("rank"))
      parts.push_back("rank " + llvm::toString(rank.getValue(), 10, true));
    loc = fields.getAs<StringAttr>("loc");
  } else if (auto text = location->findInstanceOf<FileLineColLoc>()) {
    parts.push_back((text.getFilename().getValue() + ":" +
                     Twine(text.getLine()) + ":" + Twine(text.getColumn()))
                        .str());
  }
  if (isa<NameLoc>(location))
    parts.push_back(("node '" + nodeId(location) + "'").str());
  std::string description = llvm::join(parts, ", ");
  return loc ? description + " (" + loc.str() + ")" : description;
}

} // namespace dagplan::dag
