// Checks each style of the JSON writer, and the errors of the reader.

#include "Fixtures.h"

#include "dagplan/Support/Json.h"

#include <cmath>

namespace dagplan::test {
namespace {

struct Sample {
  std::string name;
  std::optional<int> count;
  std::vector<Sample> children;

  bool operator==(const Sample &) const = default;
};

void mapFields(auto &field, Is<Sample> auto &sample) {
  field("name", sample.name);
  field("count", sample.count);
  field.unlessEmpty("children", sample.children);
}

Sample readSample(std::string_view text) {
  return JsonField::parse(text, "a.json", "bad").as<Sample>();
}

TEST(Json, WritesEachStyleAndReadsItBack) {
  Sample sample{"a", 1, {{"b"}}};
  for (auto [style, text] :
       {std::pair(
            JsonStyle::Compact,
            R"({"name":"a","count":1,"children":[{"name":"b","count":null}]})"),
        {JsonStyle::Spaced, R"({"name": "a", "count": 1, "children": [
 {"name": "b", "count": null}]})"},
        {JsonStyle::Indented, R"({
 "name": "a",
 "count": 1,
 "children": [
  {
   "name": "b",
   "count": null
  }
 ]
})"}}) {
    EXPECT_EQ(toJson(sample, style), text);
    EXPECT_EQ(readSample(text), sample);
    EXPECT_EQ(toJson(std::vector<int>(), style), "[]");
  }
}

TEST(Json, WritesAwkwardValuesAsValidJson) {
  EXPECT_EQ(toJson(std::vector<double>{0, -0.0, 0.1, NAN, INFINITY}),
            "[0,-0.0,0.1,null,null]");
  EXPECT_EQ(toJson("a\"\\\n\xff"), "\"a\\\"\\\\\\n\xef\xbf\xbd\"");
}

TEST(Json, NamesTheFaultyField) {
  for (auto [text, error] :
       {std::pair(R"({"name":"a"})", "the field 'count' is missing"),
        {R"({"name":"a","count":1,"x":2})", "unknown field 'x'"},
        {R"({"name":"a","count":1,"children":[{"name":3}]})",
         "children[0].name: expected a string, found 3"},
        {R"({"name":"a","count":2147483648})",
         "count: expected an integer from"},
        {R"({"name")", "it stops being JSON at byte 8"}})
    EXPECT_TRUE(failsWith(std::string("bad: a.json: ") + error,
                          [&] { readSample(text); }));
}

} // namespace
} // namespace dagplan::test
