// Checked access to the values that nlohmann_json parses, with errors that name
// the faulty field.

#include "dagplan/Support/Json.h"

#include "dagplan/Support/Fail.h"

#include <nlohmann/json.hpp>

#include <cassert>

namespace dagplan {
namespace {

using Json = nlohmann::json;

/// Bounds every recursion over a document, so that no input can overflow the
/// stack.
constexpr int maxDepth = 64;

const Json &jsonAt(const void *value) {
  return *static_cast<const Json *>(value);
}

bool nestsDeeperThan(const Json &json, int depth) {
  return json.is_structured() &&
         (depth == 0 || std::ranges::any_of(json, [&](const Json &inner) {
            return nestsDeeperThan(inner, depth - 1);
          }));
}

/// Returns the steps from `json` to `target`, such as ".ranks[2]". A path is
/// searched for only after a fault, so that sound input pays nothing for it.
std::optional<std::string> pathTo(const Json &json, const void *target,
                                  int depth) {
  if (&json == target)
    return "";
  if (!json.is_structured() || depth == 0)
    return std::nullopt;
  for (const auto &item : json.items())
    if (auto rest = pathTo(item.value(), target, depth - 1))
      return json.is_array() ? concat("[", item.key(), "]", *rest)
                             : concat(".", item.key(), *rest);
  return std::nullopt;
}

} // namespace

struct JsonField::Document {
  std::string file, cause;
  std::string_view (*causeAt)(std::string_view path) = nullptr;
  Json root;
};

JsonField JsonField::parse(std::string_view text, const std::string &file,
                           std::string_view cause) {
  auto document =
      std::make_shared<Document>(Document{file, std::string(cause)});
  JsonField root(document, &document->root);
  try {
    document->root = Json::parse(text);
  } catch (const Json::parse_error &error) {
    // The library's own message quotes the bytes, which need not be text.
    root.refuse(concat("it stops being JSON at byte ", error.byte));
  } catch (const Json::exception &error) {
    root.refuse(std::string_view(error.what()).substr(0, 200));
  }
  return root;
}

void JsonField::setCause(std::string_view (*causeAt)(std::string_view)) {
  document->causeAt = causeAt;
}

void JsonField::refuse(std::string_view fault) const {
  const auto &[file, cause, causeAt, root] = *document;
  std::string path = pathTo(root, value, maxDepth).value_or("");
  if (path.starts_with('.'))
    path.erase(0, 1);
  fail(causeAt ? causeAt(path) : cause, ": ", file, file.empty() ? "" : ": ",
       path, path.empty() ? "" : ": ", fault);
}

void JsonField::expect(bool holds, std::string_view expected) const {
  if (holds)
    return;
  std::string found = print();
  // The text is cut between two characters of UTF-8, and not within one.
  size_t length = std::min<size_t>(found.size(), 80);
  while ((found[length] & 0xC0) == 0x80)
    --length;
  refuse(concat("expected ", expected, ", found ", found.substr(0, length)));
}

const void *JsonField::fieldAt(std::string_view key) const {
  expect(isObject(), "an object");
  auto entry = jsonAt(value).find(key);
  return entry == jsonAt(value).end() ? nullptr : &*entry;
}

std::optional<JsonField> JsonField::find(std::string_view key) const {
  return has(key) ? std::optional((*this)[key]) : std::nullopt;
}

JsonField JsonField::operator[](std::string_view key) const {
  const void *field = fieldAt(key);
  if (!field)
    refuse(concat("the field '", key, "' is missing"));
  return {document, field};
}

std::vector<std::string> JsonField::keys() const {
  expect(isObject(), "an object");
  std::vector<std::string> names;
  for (const auto &entry : jsonAt(value).items())
    names.push_back(entry.key());
  return names;
}

size_t JsonField::length() const {
  expect(jsonAt(value).is_array(), "a list");
  return jsonAt(value).size();
}

const void *JsonField::elementAt(size_t position) const {
  return &jsonAt(value)[position];
}

std::vector<JsonField> JsonField::elements() const {
  std::vector<JsonField> list;
  list.reserve(length());
  for (const Json &element : jsonAt(value))
    list.push_back({document, &element});
  return list;
}

bool JsonField::isNull() const { return jsonAt(value).is_null(); }
bool JsonField::isText() const { return jsonAt(value).is_string(); }
bool JsonField::isObject() const { return jsonAt(value).is_object(); }

bool JsonField::flag() const {
  expect(jsonAt(value).is_boolean(), "true or false");
  return jsonAt(value).get<bool>();
}

int64_t JsonField::integer(int64_t least, int64_t most) const {
  const Json &json = jsonAt(value);
  bool fits = json.is_number_unsigned() ? json.get<uint64_t>() <= INT64_MAX
                                        : json.is_number_integer();
  if (!fits || json.get<int64_t>() < least || json.get<int64_t>() > most)
    expect(false, least == INT64_MIN && most == INT64_MAX
                      ? "an integer"
                      : concat("an integer from ", least, " to ", most));
  return json.get<int64_t>();
}

uint64_t JsonField::natural(uint64_t most) const {
  const Json &json = jsonAt(value);
  if (!json.is_number_unsigned() || json.get<uint64_t>() > most)
    expect(false, most == UINT64_MAX ? "an unsigned integer"
                                     : concat("an integer from 0 to ", most));
  return json.get<uint64_t>();
}

double JsonField::number() const {
  expect(jsonAt(value).is_number(), "a number");
  return jsonAt(value).get<double>();
}

std::string JsonField::text() const {
  expect(isText(), "a string");
  return jsonAt(value).get<std::string>();
}

size_t JsonField::oneOf(std::span<const std::string_view> names,
                        std::string_view expected) const {
  auto name = isText() ? std::ranges::find(names, text()) : names.end();
  expect(name != names.end(), expected);
  return name - names.begin();
}

std::string JsonField::print() const {
  if (nestsDeeperThan(jsonAt(value), maxDepth))
    refuse(concat("it is nested more than ", maxDepth, " deep"));
  return jsonAt(value).dump();
}

JsonObjectReader::JsonObjectReader(const JsonField &object)
    : object(object), selected(object) {
  object.expect(object.isObject(), "an object");
  knownKeys.reserve(jsonAt(object.value).size());
}

const JsonField &JsonObjectReader::select(std::string_view key) {
  knownKeys.push_back(key);
  selected.value = object.fieldAt(key);
  if (!selected.value)
    object.refuse(concat("the field '", key, "' is missing"));
  return selected;
}

void JsonObjectReader::refuseOtherFields() const {
  assert(knownKeys.size() <= jsonAt(object.value).size() &&
         "a field was asked for twice");
  if (knownKeys.size() == jsonAt(object.value).size())
    return;
  for (const std::string &key : object.keys())
    if (std::ranges::find(knownKeys, key) == knownKeys.end())
      object.refuse(concat("unknown field '", key, "'"));
}

void readJson(const JsonField &field, DType &dtype) {
  std::optional<DType> named =
      field.isText() ? parseDType(field.text()) : std::nullopt;
  field.expect(named.has_value(), "a dtype");
  dtype = named.value_or(dtype);
}

void readJson(const JsonField &field, RawJson &raw) {
  raw.text = field.print();
}

} // namespace dagplan
