// Reads and writes those values of a plan that are not plain structs: enums,
// tags, layouts and actions.

#include "dagplan/Format/PlanFields.h"

#include "dagplan/Support/Fail.h"

#include <array>

namespace dagplan {

void writeJson(JsonWriter &json, const Tag &tag) {
  std::visit([&](const auto &value) { json.value(value); }, tag);
}

void readJson(const JsonField &field, Tag &tag) {
  tag = field.isText() ? Tag(field.text()) : Tag(field.as<int64_t>());
}

} // namespace dagplan

namespace dagplan::format {
namespace {

// Each list is in the order of its enum or variant.
constexpr auto spaceNames = std::to_array<std::string_view>(
    {"input", "output", "constant", "arena", "tile", "step"});
constexpr auto fillNames = std::to_array<std::string_view>({"copy", "staged"});
constexpr auto directionNames =
    std::to_array<std::string_view>({"send", "receive"});
constexpr auto actionNames = std::to_array<std::string_view>(
    {"group", "copy", "update", "check", "start", "wait", "early_tiles"});
static_assert(actionNames.size() == std::variant_size_v<Action>);

/// Makes `action` a blank one of the kind with this name, if there is one.
template <typename... Kinds>
bool setKind(std::variant<Kinds...> &action, std::string_view name) {
  return ((actionName(action = Kinds{}) == name) || ...);
}

} // namespace

std::string_view spaceName(Space space) {
  return spaceNames[static_cast<size_t>(space)];
}

std::string_view fillName(Fill fill) {
  return fillNames[static_cast<size_t>(fill)];
}

std::string_view directionName(Direction direction) {
  return directionNames[static_cast<size_t>(direction)];
}

std::string_view actionName(const Action &action) {
  return actionNames[action.index()];
}

void writeJson(JsonWriter &json, Space space) { json.value(spaceName(space)); }

void readJson(const JsonField &field, Space &space) {
  space = static_cast<Space>(field.oneOf(spaceNames, "a memory space"));
}

void writeJson(JsonWriter &json, Fill fill) { json.value(fillName(fill)); }

void readJson(const JsonField &field, Fill &fill) {
  fill = static_cast<Fill>(field.oneOf(fillNames, "a fill"));
}

void writeJson(JsonWriter &json, Direction direction) {
  json.value(directionName(direction));
}

void readJson(const JsonField &field, Direction &direction) {
  direction =
      static_cast<Direction>(field.oneOf(directionNames, "a direction"));
}

void writeJson(JsonWriter &json, const Layout &layout) {
  if (layout.isDense())
    return json.value("dense");
  json.object([&] { json.field("tile", layout.tile); });
}

void readJson(const JsonField &field, Layout &layout) {
  layout = Layout::dense();
  if (field.isText() && field.text() == "dense")
    return;
  field.expect(field.isObject(), R"("dense" or a tile)");
  JsonObjectReader reader(field);
  reader("tile", layout.tile);
  field.expect(!layout.isDense(), "a tile with at least one axis");
  reader.refuseOtherFields();
}

void writeJson(JsonWriter &json, const Action &action) {
  json.object([&] {
    json.field("do", actionName(action));
    std::visit([&](const auto &kind) { json.fields(kind); }, action);
  });
}

void readJson(const JsonField &field, Action &action) {
  JsonObjectReader reader(field);
  if (std::string name = reader["do"].text(); !setKind(action, name))
    field.refuse(concat("unknown action '", name, "'"));
  std::visit([&](auto &kind) { mapFields(reader, kind); }, action);
  reader.refuseOtherFields();
}

void readJson(const JsonField &field, std::vector<Transfer> &transfers) {
  std::vector<JsonField> items = field.elements();
  transfers.assign(items.size(), {.staging = {Layout::dense(), Fill::Copy}});
  for (size_t k = 0; k < items.size(); ++k)
    items[k].read(transfers[k]);
}

} // namespace dagplan::format
