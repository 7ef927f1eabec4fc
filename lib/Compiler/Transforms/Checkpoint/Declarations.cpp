#include "Tracing.h"

#include "dagplan/Format/CheckpointLayout.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Spelling.h"

using namespace mlir;

namespace dagplan::checkpoint {
namespace {

/// A JSON object of the graph.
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

  Attribute find(StringRef key) const { return fields.get(key); }

  /// Null if the field is absent.
  template <typename Attr>
  Attr find(StringRef key, StringRef expected) const {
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

  std::string word(StringRef key, StringRef fallback = "") const {
    auto text = find<StringAttr>(key, "a string");
    if (text && text.empty())
      fail(key, " is empty");
    return (text ? text.strref() : fallback).str();
  }

private:
  DictionaryAttr fields;
};

int64_t parsePageBytes(const Object &owner) {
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
  std::string depends = owner.word("depends", "prefix");
  if (depends != "prefix" && depends != "whole")
    fail("depends is '", depends, "'; expected prefix or whole");
  return depends == "whole";
}

format::StepLimit parseLimit(const Object &contract, StringRef key) {
  if (!contract.find(key))
    return {};
  Object limit(contract.find(key), key);
  limit.allowOnly({"min", "multiple"});
  return {limit.integer("min", 1), limit.integer("multiple", 1)};
}

} // namespace

format::StateLayout parseState(DictionaryAttr attr, Value input) {
  Object fields(attr, "a state");
  format::StateLayout state{.name = attr.getAs<StringAttr>("name").str(),
                            .contents = fields.word("contents"),
                            .dtype = dag::dtypeOf(input),
                            .shape = dag::shapeOf(input).vec()};
  if (state.contents.empty())
    return state;
  fields.allowOnly({"name", "input", "output", "init", "contents", "axis",
                    "length", "per_step", "storage", "depends", "label",
                    "loc"});
  state.pageBytes = parsePageBytes(fields);
  state.whole = dependsOnWhole(fields);
  if (state.contents == "prefix") {
    state.axis = fields.integer("axis", 0);
    if (state.axis < 0 && state.axis >= -std::ssize(state.shape))
      state.axis += std::ssize(state.shape);
    state.length = fields.integer("length", 0);
    state.perStep = fields.integer("per_step", 1);
  }
  format::verifyStateLayout(state);
  return state;
}

std::optional<format::Contract> parseContract(Attribute attr) {
  if (!attr)
    return std::nullopt;
  Object fields(attr, "checkpoint");
  fields.allowOnly({"hidden_state", "states", "depends", "before", "after",
                    "at_end", "numerics"});
  format::Contract contract{
      .hiddenState = fields.flag("hidden_state"),
      .whole = dependsOnWhole(fields),
      .steps = {parseLimit(fields, "before"), parseLimit(fields, "after"),
                fields.flag("at_end")},
      .numerics = fields.word("numerics", "continuation")};
  if (auto states = fields.find<ArrayAttr>("states", "a list"))
    for (Attribute entry : states) {
      Object param(entry, "an entry of states");
      param.allowOnly({"param", "contents", "storage"});
      if (!param.find("param"))
        fail("an entry of states has no param");
      contract.states.push_back(
          {param.word("param"), param.word("contents"), parsePageBytes(param)});
    }
  format::verifyContract(contract);
  return contract;
}

} // namespace dagplan::checkpoint
