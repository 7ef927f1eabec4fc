// About to be deleted: use Support/Json.h and RankMapJson.h instead.
#pragma once
#include "dagplan/Format/RankMap/RankMapJson.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/JsonText.h"
namespace dagplan {
template <typename T>
  requires requires(T t) { t.toJson(); }
void writeJson(JsonWriter &json, const T &value) {
  json.raw(value.toJson());
}
template <typename T>
  requires requires(JsonField f) { T::fromJson(f); }
void readJson(const JsonField &field, T &value) {
  value = T::fromJson(field);
}
namespace wire {
std::string print(const auto &value) { return dagplan::toJson(value); }
std::string printMap(const auto &value) { return dagplan::toJson(value); }
std::string printPatch(const auto &value) { return dagplan::toJson(value); }
template <typename T>
T parse(const JsonField &field) {
  return field.as<T>();
}
template <typename T>
RankPatch<T> parsePatch(const JsonField &field) {
  return field.as<RankPatch<T>>();
}
} // namespace wire
} // namespace dagplan
