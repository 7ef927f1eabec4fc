// Compares each object's keys with the known ones, and tells misspellings from
// the user's own fields.

#include "UnknownFields.h"
#include "LocatedError.h"
#include "NodeImporter.h"

#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Support/Spelling.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace dagplan::importer {
namespace {

using Names = ArrayRef<StringRef>;

/// The fields of every node, commonest first. A `staging` on the wrong op is
/// refused later.
constexpr auto nodeFields = std::to_array<StringRef>(
    {"id", "op", "args", "shape", "dtype", "loc", "stored", "label",
     "placement", "layout", "staging"});

/// Returns the field `key` of `object`, or a JSON null unless it is of that
/// kind.
Json fieldOf(const Json &object, StringRef key, Json::Kind kind) {
  const Json *value =
      object.is(Json::Kind::Object) ? Fields(object, key).find(key) : nullptr;
  return value && value->is(kind) ? *value : Json();
}

ArrayRef<Json> listOf(const Json &object, StringRef key) {
  return fieldOf(object, key, Json::Kind::List).asList();
}

/// Whether `value` is meant for the optional `field`, without which the graph
/// would compute something else. The value tells a user's own field from a
/// misspelling, as it does `"unit": "K"` from `"inti": "zeros"`.
bool changesValues(StringRef field, const Json &value, StringRef op) {
  auto isState = [](const Json &item) {
    return !fieldOf(item, "input", Json::Kind::String).is(Json::Kind::Null) ||
           !fieldOf(item, "output", Json::Kind::String).is(Json::Kind::Null);
  };
  auto holdsState = [&](const JsonMember &each) { return isState(each.value); };
  if (field == "states" && value.is(Json::Kind::Object))
    return isState(value) || llvm::any_of(value.asObject(), holdsState);
  if (field == "states" && value.is(Json::Kind::List))
    return llvm::any_of(value.asList(), isState);
  std::string text =
      value.is(Json::Kind::String) ? value.asString().lower() : "";
  auto isAmong = [&](std::initializer_list<StringRef> choices) {
    return llvm::is_contained(choices, text);
  };
  return (field == "order" && isAmong({"c", "f", "fortran"})) ||
         (field == "init" && isAmong({"zeros", "zero", "input"})) ||
         (field == "role" && isAmong({"stream", "fixed", "output_only"})) ||
         (field == "dtype" && op == "constant" && parseDType(text));
}

/// Whether `key` is a misspelling of `name`, or a longer form such as
/// "ordering".
bool isNearMiss(StringRef key, StringRef name) {
  return (key.starts_with(name) && llvm::all_of(key, llvm::isLower)) ||
         !didYouMean(key, std::array{name}).empty();
}

class FieldChecker {
public:
  FieldChecker(Location origin, Warnings &warnings)
      : origin(origin), warnings(warnings) {}

  void checkGraph(const Json &graph) {
    check(graph, "the graph",
          {"format", "version", "nodes", "outputs", "rank", "world_size",
           "data", "states", "functions", "kernels", "$schema"});
    checkNodes(graph);
    // A later pass refuses unknown fields in a state that has `contents`.
    for (const Json &state : listOf(graph, "states"))
      if (fieldOf(state, "contents", Json::Kind::String).is(Json::Kind::Null))
        check(state, "a state",
              {"name", "input", "output", "init", "contents", "axis", "length",
               "per_step", "storage", "depends", "rows", "same_on_all_ranks",
               "label", "loc"});
    for (const auto &[name, function] :
         fieldOf(graph, "functions", Json::Kind::Object).asObject()) {
      check(function, "a function", {"params", "nodes", "outputs"});
      checkNodes(function);
    }
    for (const auto &[name, kernel] :
         fieldOf(graph, "kernels", Json::Kind::Object).asObject())
      checkKernel(kernel);
  }

private:
  void checkKernel(const Json &kernel) {
    check(kernel, "a kernel",
          {"language", "source", "entry", "params", "cuda", "checkpoint"});
    check(fieldOf(kernel, "cuda", Json::Kind::Object), "a GPU version",
          {"source", "entry", "grid", "block", "checkpoint"});
    for (const Json &param : listOf(kernel, "params"))
      check(param, "a parameter", {"name", "role", "dtype", "shape"});
  }

  void checkNodes(const Json &body) {
    for (const Json &node : listOf(body, "nodes")) {
      StringRef op = fieldOf(node, "op", Json::Kind::String).asString();
      if (std::optional<Names> own = fieldsOfOp(op))
        check(node, op, nodeFields, *own);
    }
  }

  /// For a node, `what` is its op and `ofOp` lists the fields of that op.
  void check(const Json &object, StringRef what, Names known, Names ofOp = {}) {
    constexpr size_t maxWarnings = 10, maxLength = 60;
    if (!object.is(Json::Kind::Object))
      return;
    for (const JsonMember &member : object.asObject()) {
      auto isKey = [&](StringRef name) { return member.hasKey(name); };
      if (llvm::any_of(known, isKey) || llvm::any_of(ofOp, isKey) ||
          member.value.is(Json::Kind::Null))
        continue;
      StringRef key = member.key.asString().take_front(maxLength);
      auto unknown = [&] {
        return concat("the field '", key, "' means nothing in ",
                      ofOp.empty() ? what.str() : concat("op '", what, "'"));
      };
      auto location = [&] {
        StringRef id = fieldOf(object, "id", Json::Kind::String).asString();
        return ofOp.empty() ? origin : dag::nodeLocation(id, origin);
      };
      for (StringRef name : llvm::concat<const StringRef>(known, ofOp))
        if (changesValues(name, member.value, what) &&
            !Fields(object, what).find(name) && isNearMiss(key, name))
          throw LocatedError(location(),
                             concat(unknown(), "; did you mean '", name, "'?"));
      if (warnings.size() >= maxWarnings || !seen.insert({what, key}).second)
        continue;
      Spelling spelling(key, known);
      for (StringRef name : ofOp)
        spelling.consider(name);
      warnings.try_emplace(
          concat(unknown(), ", and is ignored", spelling.didYouMean()),
          location());
    }
  }

  Location origin;
  Warnings &warnings;
  llvm::DenseSet<std::pair<StringRef, StringRef>> seen;
};

} // namespace

void noteUnknownFields(const Fields &graph, Location origin,
                       Warnings &warnings) {
  FieldChecker(origin, warnings)
      .checkGraph({.kind = Json::Kind::Object,
                   .size = static_cast<uint32_t>(graph.members().size()),
                   .members = graph.members().data()});
}

} // namespace dagplan::importer
