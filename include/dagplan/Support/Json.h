// The one way to read JSON and the one way to write it. Only the graph importer
// has a reader of its own, because graphs can be gigabytes long.
//
// Writing:
//
//   std::string text = jsonObject([&](JsonWriter &json) {
//     json.field("rank", rank);
//     json.key("peers").array([&] { json.value(1); });
//   });
//
// Reading:
//
//   JsonField root = JsonField::parse(text, file, "invalid_report");
//   auto shape = root["shape"].as<std::vector<int64_t>>();
//
// `JsonWriter::value` and `JsonField::as` know Booleans, numbers, strings,
// dtypes, optionals (as null) and lists. Any other type declares one of these
// in its own namespace:
//
//  - A field list, which serves both directions. The struct is then a JSON
//    object, in which a missing or unknown field is an error.
//
//      void mapFields(auto &field, Is<Point> auto &point) {
//        field("x", point.x);
//        field.unlessEmpty("tags", point.tags); // A vector or an optional.
//      }
//
//  - One function for each direction that it needs.
//
//      void writeJson(JsonWriter &json, const Point &point);
//      void readJson(const JsonField &field, Point &point);

#pragma once

#include "dagplan/Support/DType.h"

#include <concepts>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace dagplan {

/// Matches `Struct` and `const Struct`, so that one field list can both read
/// and write it.
template <typename T, typename Struct>
concept Is = std::same_as<std::remove_const_t<T>, Struct>;

template <typename T>
concept IsOptional = std::same_as<T, std::optional<typename T::value_type>>;

/// Where a writer puts white space.
enum class JsonStyle : uint8_t {
  /// Nowhere.
  Compact,
  /// After commas and colons. Each object or list in a list starts a line.
  Spaced,
  /// Every field and element has a line of its own.
  Indented,
};

/// Text that is valid JSON already, and is written as it is.
struct RawJson {
  std::string text;

  bool operator==(const RawJson &) const = default;
  size_t hash() const { return std::hash<std::string>()(text); }
};

/// Appends values to a text as they come. It builds no tree, which would take
/// many times the memory of a large plan. In a string, bytes that are not UTF-8
/// become U+FFFD. A number that is not finite becomes null.
class JsonWriter {
public:
  explicit JsonWriter(JsonStyle style = JsonStyle::Compact) : style(style) {}

  /// Writes an object, whose fields `writeFields()` adds.
  void object(auto &&writeFields) {
    open('{');
    writeFields();
    close('}');
  }

  /// Writes a list, whose elements `writeElements()` adds.
  void array(auto &&writeElements) {
    open('[');
    writeElements();
    close(']');
  }

  /// Writes a list, calling `writeElement(item)` for each item.
  void array(auto &&items, auto &&writeElement) {
    array([&] {
      for (const auto &item : items)
        writeElement(item);
    });
  }

  /// Writes a list of values that may differ in type.
  void tuple(const auto &...values) {
    array([&] { (value(values), ...); });
  }

  /// Starts a field. Exactly one value, object or list must follow.
  JsonWriter &key(std::string_view name);

  void field(std::string_view name, const auto &item) { key(name).value(item); }

  /// Adds the fields of a struct with a field list to the open object.
  void fields(const auto &record) {
    FieldWriter writer{*this};
    mapFields(writer, record);
  }

  template <typename T>
  void value(const T &item) {
    if constexpr (std::same_as<T, bool>)
      raw(item ? "true" : "false");
    else if constexpr (std::integral<T>)
      raw(std::to_string(item));
    else if constexpr (std::floating_point<T>)
      number(item);
    else if constexpr (std::convertible_to<T, std::string_view>)
      string(item);
    else if constexpr (requires { writeJson(*this, item); })
      writeJson(*this, item);
    else if constexpr (IsOptional<T>)
      item ? value(*item) : null();
    else if constexpr (requires { item.begin(); })
      array(item, [&](const auto &element) { value(element); });
    else
      object([&] { fields(item); });
  }

  void null() { raw("null"); }
  /// Writes a value that is JSON already, or the result of `jsonFields`.
  void raw(std::string_view json);

  /// Returns the text, once every object and list is closed.
  std::string take();

private:
  struct FieldWriter {
    void operator()(std::string_view name, const auto &item) {
      json.field(name, item);
    }
    void unlessEmpty(std::string_view name, const auto &item) {
      if constexpr (requires { item.has_value(); }) {
        if (item)
          json.field(name, *item);
      } else if (!item.empty()) {
        json.field(name, item);
      }
    }

    JsonWriter &json;
  };

  void number(double item);
  void string(std::string_view item);
  void open(char bracket);
  void close(char bracket);
  void separate(bool isNested);

  JsonStyle style;
  std::string text;
  /// The number of open objects and lists, and how many of them are lists.
  size_t depth = 0, listDepth = 0;
  bool isFirst = true, followsKey = false;
};

/// Returns `value` as JSON. For a string, that is the string in quotes.
std::string toJson(const auto &value, JsonStyle style = JsonStyle::Compact) {
  JsonWriter json(style);
  json.value(value);
  return json.take();
}

/// Returns the object whose fields `writeFields(JsonWriter &)` adds.
std::string jsonObject(std::invocable<JsonWriter &> auto &&writeFields,
                       JsonStyle style = JsonStyle::Compact) {
  JsonWriter json(style);
  json.object([&] { writeFields(json); });
  return json.take();
}

/// Returns the fields alone, so that they can become part of another object.
std::string jsonFields(std::invocable<JsonWriter &> auto &&writeFields) {
  std::string object = jsonObject(writeFields);
  return object.substr(1, object.size() - 2);
}

/// A value in a JSON text that is not trusted. It keeps the parsed text alive.
/// Every fault is an Error of the form "cause: file: path.to[3].field: fault".
class JsonField {
public:
  /// An empty `file` is left out of errors.
  static JsonField parse(std::string_view text, const std::string &file,
                         std::string_view cause = "invalid_rank_map");
  /// Makes the cause of later errors depend on the path of the faulty value.
  void setCause(std::string_view (*causeAt)(std::string_view path));

  bool has(std::string_view key) const { return fieldAt(key) != nullptr; }
  std::optional<JsonField> find(std::string_view key) const;
  JsonField operator[](std::string_view key) const;
  /// The keys of an object, in sorted order.
  std::vector<std::string> keys() const;
  std::vector<JsonField> elements() const;

  bool isNull() const;
  bool isText() const;
  bool isObject() const;
  bool flag() const;
  int64_t integer(int64_t least, int64_t most) const;
  uint64_t natural(uint64_t most) const;
  double number() const;
  std::string text() const;
  /// Returns the position of this string in `names`. An error calls them
  /// `expected`, such as "a dtype".
  size_t oneOf(std::span<const std::string_view> names,
               std::string_view expected) const;
  /// Returns this value as compact JSON, with sorted keys.
  std::string print() const;

  template <typename T>
  T as() const {
    T result{};
    read(result);
    return result;
  }
  template <typename T>
  void read(T &result) const;

  [[noreturn]] void refuse(std::string_view fault) const;
  /// Unless `holds`, refuses with "expected ..., found" and this value.
  void expect(bool holds, std::string_view expected) const;

private:
  friend class JsonObjectReader;
  struct Document;

  JsonField(std::shared_ptr<Document> document, const void *value)
      : document(std::move(document)), value(value) {}

  // These let a reader point one JsonField at value after value. Making a new
  // one each time would slow the loading of a large plan.
  size_t length() const;
  const void *elementAt(size_t position) const;
  /// Returns null if the field is absent.
  const void *fieldAt(std::string_view key) const;

  std::shared_ptr<Document> document;
  /// This is untyped because the parser's header is slow to compile.
  const void *value;
};

/// Reads the fields of an object, and remembers which ones were asked for. A
/// field list takes it as its `field`.
class JsonObjectReader {
public:
  explicit JsonObjectReader(const JsonField &object);

  JsonField operator[](std::string_view key) { return select(key); }
  void operator()(std::string_view key, auto &result) {
    select(key).read(result);
  }
  /// Leaves `result` as it is if the field is absent.
  template <typename T>
  void unlessEmpty(std::string_view key, T &result) {
    if (!object.has(key))
      return;
    if constexpr (IsOptional<T>)
      (*this)(key, result.emplace());
    else
      (*this)(key, result);
  }

  /// Refuses the object if it has a field that was not asked for.
  void refuseOtherFields() const;

private:
  const JsonField &select(std::string_view key);

  JsonField object, selected;
  /// These refer to the callers' keys, which are string literals.
  std::vector<std::string_view> knownKeys;
};

template <typename T>
void JsonField::read(T &result) const {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::same_as<T, bool>) {
    result = flag();
  } else if constexpr (std::signed_integral<T>) {
    result = static_cast<T>(integer(Limits::min(), Limits::max()));
  } else if constexpr (std::unsigned_integral<T>) {
    result = static_cast<T>(natural(Limits::max()));
  } else if constexpr (std::same_as<T, double>) {
    result = number();
  } else if constexpr (std::same_as<T, std::string>) {
    result = text();
  } else if constexpr (requires { readJson(*this, result); }) {
    readJson(*this, result);
  } else if constexpr (IsOptional<T>) {
    result = isNull() ? T() : T(as<typename T::value_type>());
  } else if constexpr (requires { result.begin(); }) {
    result.resize(length());
    JsonField item = *this;
    for (size_t k = 0; k < result.size(); ++k) {
      item.value = elementAt(k);
      item.read(result[k]);
    }
  } else {
    JsonObjectReader reader(*this);
    mapFields(reader, result);
    reader.refuseOtherFields();
  }
}

void writeJson(JsonWriter &json, DType dtype);
void readJson(const JsonField &field, DType &dtype);
void writeJson(JsonWriter &json, const RawJson &raw);
void readJson(const JsonField &field, RawJson &raw);

} // namespace dagplan
