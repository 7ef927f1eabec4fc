// Converts JSON values to numbers, dtypes and attributes, and words the errors.

#include "Fields.h"

#include "dagplan/Support/Spelling.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace mlir;

namespace dagplan::importer {
namespace {

using Kind = Json::Kind;

constexpr int maxAttributeNesting = 32;

Attribute convert(Builder &builder, const Json &value, StringRef what,
                  int depth) {
  if (depth > maxAttributeNesting)
    fail(what, " is nested more than ", maxAttributeNesting, " deep");
  SmallVector<Attribute> items;
  NamedAttrList members;
  switch (value.kind) {
  case Kind::Null:
    return builder.getUnitAttr();
  case Kind::Bool:
    return builder.getBoolAttr(value.integer != 0);
  case Kind::String:
    return builder.getStringAttr(value.asString());
  case Kind::Float:
    if (value.real != std::trunc(value.real) || std::abs(value.real) > 0x1p53)
      return builder.getF64FloatAttr(value.real);
    [[fallthrough]];
  case Kind::Integer:
  case Kind::BigInteger:
    return builder.getI64IntegerAttr(toInteger(value, what));
  case Kind::List:
    for (const Json &item : value.asList())
      items.push_back(convert(builder, item, what, depth + 1));
    return builder.getArrayAttr(items);
  case Kind::Object:
    for (const auto &[key, member] : value.asObject()) {
      if (key.asString().empty())
        fail(what, " has an empty key");
      if (!member.is(Kind::Null))
        members.append(key.asString(),
                       convert(builder, member, what, depth + 1));
    }
    return members.getDictionary(builder.getContext());
  }
  llvm_unreachable("every kind is handled");
}

} // namespace

std::string describe(const Json &value) {
  switch (value.kind) {
  case Kind::Null:
    return "null";
  case Kind::Bool:
    return value.integer != 0 ? "true" : "false";
  case Kind::Integer:
    return std::to_string(value.integer);
  case Kind::BigInteger:
    return value.asString().take_front(60).str();
  case Kind::Float:
    return llvm::formatv("{0}", llvm::format("%g", value.real));
  case Kind::String:
    return concat("\"", value.asString().take_front(60), "\"");
  case Kind::List:
    return concat("a list of ", value.size);
  case Kind::Object:
    return "an object";
  }
  llvm_unreachable("every kind is handled");
}

void failExpected(StringRef what, StringRef expected, const Json &found) {
  fail(what, ": expected ", expected, ", found ", describe(found));
}

int64_t toInteger(const Json &value, StringRef what) {
  if (value.is(Kind::Integer))
    return value.integer;
  // Past 2^53 a float may not be the integer that was written.
  if (!value.is(Kind::Float) || value.real != std::trunc(value.real) ||
      std::abs(value.real) > 0x1p53)
    failExpected(what, "a 64-bit integer", value);
  return static_cast<int64_t>(value.real);
}

bool toBool(const Json &value, StringRef what) {
  if (!value.is(Kind::Bool))
    failExpected(what, "true or false", value);
  return value.integer != 0;
}

StringRef toString(const Json &value, StringRef what) {
  if (!value.is(Kind::String))
    failExpected(what, "a string", value);
  return value.asString();
}

DType toDType(const Json &value, StringRef what) {
  std::optional<DType> dtype = parseDType(toString(value, what));
  if (dtype)
    return *dtype;
  Spelling spelling(value.asString());
  for (int k = 0; k <= static_cast<int>(DType::Complex128); ++k)
    spelling.consider(dtypeName(static_cast<DType>(k)));
  fail(what,
       ": expected bool, int8 to int64, uint8 to uint64, float32, float64, "
       "complex64 or complex128, found ",
       describe(value), spelling.didYouMean());
}

ArrayRef<Json> toList(const Json &value, StringRef what) {
  if (!value.is(Kind::List))
    failExpected(what, "a list", value);
  return value.asList();
}

SmallVector<int64_t> toIntegers(const Json &value, StringRef what) {
  SmallVector<int64_t> integers;
  for (const Json &item : toList(value, what))
    integers.push_back(toInteger(item, what));
  return integers;
}

std::optional<rules::PythonScalar> parseScalar(const Json &value) {
  switch (value.kind) {
  case Kind::Bool:
    return value.integer != 0;
  case Kind::Integer:
    return rules::Int128{value.integer};
  case Kind::BigInteger:
    return rules::parsePythonInt(value.asString());
  case Kind::Float:
    return value.real;
  case Kind::String:
    if (value.asString() == "nan")
      return std::numeric_limits<double>::quiet_NaN();
    if (value.asString() == "inf" || value.asString() == "-inf")
      return value.asString() == "inf" ? HUGE_VAL : -HUGE_VAL;
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

Attribute toAttribute(Builder &builder, const Json &value, StringRef what) {
  return convert(builder, value, what, 0);
}

Fields::Fields(const Json &value, StringRef what) {
  if (!value.is(Kind::Object))
    failExpected(what, "an object", value);
  all = value.asObject();
}

const Json *Fields::find(StringRef key) const {
  for (const JsonMember &member : all)
    if (member.hasKey(key))
      return member.value.is(Kind::Null) ? nullptr : &member.value;
  return nullptr;
}

const Json &Fields::get(StringRef key) const {
  const Json *value = find(key);
  if (!value)
    fail("the field '", key, "' is missing", misspellingOf(key));
  return *value;
}

std::string Fields::misspellingOf(StringRef key) const {
  Spelling spelling(key);
  for (const JsonMember &member : all)
    spelling.consider(member.key.asString());
  return find(key) ? "" : spelling.didYouMeanItBy();
}

int64_t Fields::integer(StringRef key) const {
  return toInteger(get(key), key);
}

int64_t Fields::integer(StringRef key, int64_t fallback) const {
  return find(key) ? integer(key) : fallback;
}

StringRef Fields::string(StringRef key) const {
  return toString(get(key), key);
}

StringRef Fields::string(StringRef key, StringRef fallback) const {
  const Json *value = find(key);
  return value ? toString(*value, key) : fallback;
}

ArrayRef<Json> Fields::list(StringRef key) const {
  return toList(get(key), key);
}

ArrayRef<Json> Fields::listOrEmpty(StringRef key) const {
  const Json *value = find(key);
  return value ? toList(*value, key) : ArrayRef<Json>();
}

ArrayRef<JsonMember> Fields::membersOrEmpty(StringRef key) const {
  return find(key) ? Fields(get(key), key).members() : ArrayRef<JsonMember>();
}

} // namespace dagplan::importer
