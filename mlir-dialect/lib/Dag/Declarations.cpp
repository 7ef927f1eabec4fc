// Reads a state, a layout, a kernel's contract and its GPU version from
// dictionaries with the fields of the graph format. The importer makes such
// dictionaries of JSON objects, and version 1 of the dialect stored them as
// they were.

#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Spelling.h"

using namespace mlir;

namespace dagplan::dag {
namespace {

/// Reads the fields of one object, and throws an Error for a wrong type.
class Object {
public:
  Object(Attribute attr, StringRef what)
      : fields(dyn_cast<DictionaryAttr>(attr)) {
    if (!fields)
      fail(what, " must be an object");
  }

  /// A misspelt field would otherwise make checkpoints silently incomplete.
  void allowOnly(ArrayRef<StringRef> keys) const {
    for (NamedAttribute field : fields)
      if (!llvm::is_contained(keys, field.getName()))
        fail("unknown field '", field.getName().strref(), "'",
             didYouMean(field.getName().strref(), keys));
  }

  /// Returns null if the field is absent.
  template <typename Attr = Attribute>
  Attr find(StringRef key, StringRef expected = "") const {
    Attribute attr = fields.get(key);
    if (attr && !isa<Attr>(attr))
      fail(key, " must be ", expected);
    return cast_if_present<Attr>(attr);
  }

  int64_t integer(StringRef key, int64_t fallback) const {
    auto number = find<IntegerAttr>(key, "an integer");
    if (number && !number.getType().isSignlessInteger(64))
      fail(key, " must be an integer");
    return number ? number.getInt() : fallback;
  }

  bool flag(StringRef key) const {
    auto value = find<BoolAttr>(key, "true or false");
    return value && value.getValue();
  }

  StringRef word(StringRef key, StringRef fallback = "") const {
    auto text = find<StringAttr>(key, "a string");
    if (text && text.empty())
      fail(key, " is empty");
    return text ? text.strref() : fallback;
  }

private:
  DictionaryAttr fields;
};

int64_t readPageBytes(const Object &owner) {
  Attribute storage = owner.find("storage");
  auto word = dyn_cast_if_present<StringAttr>(storage);
  if (!storage || (word && word == "contiguous"))
    return 0;
  int64_t bytes = 0;
  if (isa<DictionaryAttr>(storage)) {
    Object paged(storage, "storage");
    paged.allowOnly({"paged"});
    bytes = paged.integer("paged", 0);
  }
  if (bytes < 1)
    fail(R"(storage must be "contiguous" or {"paged": a positive integer})");
  return bytes;
}

bool dependsOnWhole(const Object &owner) {
  StringRef depends = owner.word("depends", "prefix");
  if (depends != "prefix" && depends != "whole")
    fail("depends is '", depends, "'; expected prefix or whole");
  return depends == "whole";
}

/// Returns the fields `min` and `multiple`.
std::pair<int64_t, int64_t> readStepLimit(const Object &contract,
                                          StringRef key) {
  if (!contract.find(key))
    return {1, 1};
  Object limit(contract.find(key), key);
  limit.allowOnly({"min", "multiple"});
  return {limit.integer("min", 1), limit.integer("multiple", 1)};
}

/// Reads a list of integers or a single one. Anything else gives an empty list.
SmallVector<int64_t> readExtents(Attribute field) {
  auto list = dyn_cast_if_present<ArrayAttr>(field);
  SmallVector<int64_t> extents;
  for (Attribute entry : list ? list.getValue() : ArrayRef(field)) {
    auto number = dyn_cast_if_present<IntegerAttr>(entry);
    if (!number || !number.getType().isSignlessInteger(64))
      return {};
    extents.push_back(number.getInt());
  }
  return extents;
}

ContentsAttr readContents(const Object &state, MLIRContext *context) {
  StringRef kind = state.word("contents");
  if (kind.empty())
    return {};
  state.allowOnly({"name", "input", "output", "init", "contents", "axis",
                   "length", "per_step", "storage", "depends", "rows",
                   "same_on_all_ranks", "label", "loc"});
  int64_t pageBytes = readPageBytes(state);
  bool whole = dependsOnWhole(state);
  StringRef rows = state.word("rows");
  bool isSame = state.flag("same_on_all_ranks");
  if (kind != "prefix")
    return ContentsAttr::get(context, kind, pageBytes, whole, 0, 0, 1, rows,
                             isSame);
  int64_t axis = state.integer("axis", 0);
  int64_t length = state.integer("length", 0);
  return ContentsAttr::get(context, kind, pageBytes, whole, axis, length,
                           state.integer("per_step", 1), rows, isSame);
}

} // namespace

StateAttr StateAttr::from(Attribute attr) {
  auto fields = dyn_cast<DictionaryAttr>(attr);
  if (!fields)
    return cast<StateAttr>(attr);
  auto string = [&](StringRef key) {
    auto text = fields.getAs<StringAttr>(key);
    if (!text)
      fail("a state needs the string '", key, "'");
    return text;
  };
  StringAttr name = string("name"), input = string("input"),
             output = string("output"), init = string("init");
  if (init != "input" && init != "zeros")
    fail("state '", name.strref(), "': init is '", init.strref(),
         "'; expected input or zeros");
  try {
    return get(attr.getContext(), name, input, output, init == "zeros",
               readContents(Object(fields, "a state"), attr.getContext()));
  } catch (const Error &error) {
    fail("invalid_graph: state '", name.strref(), "': ", error.what());
  }
}

ContractAttr ContractAttr::from(Attribute attr) {
  if (!attr || isa<ContractAttr>(attr))
    return cast_if_present<ContractAttr>(attr);
  Object fields(attr, "checkpoint");
  fields.allowOnly({"hidden_state", "states", "depends", "before", "after",
                    "at_end", "numerics"});
  SmallVector<KernelStateAttr> states;
  if (auto list = fields.find<ArrayAttr>("states", "a list"))
    for (Attribute entry : list) {
      Object state(entry, "an entry of states");
      state.allowOnly({"param", "contents", "storage"});
      if (!state.find("param"))
        fail("an entry of states has no param");
      states.push_back(
          KernelStateAttr::get(attr.getContext(), state.word("param"),
                               state.word("contents"), readPageBytes(state)));
    }
  auto [minBefore, multipleBefore] = readStepLimit(fields, "before");
  auto [minAfter, multipleAfter] = readStepLimit(fields, "after");
  return get(attr.getContext(), fields.flag("hidden_state"),
             dependsOnWhole(fields), minBefore, multipleBefore, minAfter,
             multipleAfter, fields.flag("at_end"),
             fields.word("numerics", "continuation"), states);
}

GpuVersionAttr GpuVersionAttr::from(Attribute attr) {
  auto fields = dyn_cast_if_present<DictionaryAttr>(attr);
  if (!fields)
    return cast_if_present<GpuVersionAttr>(attr);
  MLIRContext *context = attr.getContext();
  return get(context, fields.getAs<StringAttr>("source"),
             fields.getAs<StringAttr>("entry"),
             DenseI64ArrayAttr::get(context, readExtents(fields.get("grid"))),
             DenseI64ArrayAttr::get(context, readExtents(fields.get("block"))),
             ContractAttr::from(fields.get("checkpoint")));
}

LayoutAttr LayoutAttr::from(Attribute attr) {
  if (auto layout = dyn_cast<LayoutAttr>(attr))
    return layout;
  MLIRContext *context = attr.getContext();
  if (attr == StringAttr::get(context, "dense"))
    return get(context, nullptr);
  auto fields = dyn_cast<DictionaryAttr>(attr);
  auto list =
      fields && fields.size() == 1 ? fields.getAs<ArrayAttr>("tile") : nullptr;
  SmallVector<int64_t> tile = readExtents(list);
  if (!list || tile.size() != list.size())
    fail(R"(invalid_layout: expected "dense" or {"tile": [integers]})");
  return get(context, DenseI64ArrayAttr::get(context, tile));
}

StagingAttr StagingAttr::from(Attribute attr) {
  if (auto staging = dyn_cast<StagingAttr>(attr))
    return staging;
  bool isFree = attr == StringAttr::get(attr.getContext(), "auto");
  return get(attr.getContext(), isFree ? nullptr : LayoutAttr::from(attr));
}

SmallVector<StateAttr> statesIn(ArrayAttr list) {
  return llvm::map_to_vector(list, StateAttr::from);
}

} // namespace dagplan::dag
