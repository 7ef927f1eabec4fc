#include "Fields.h"

#include "dagplan/Format/CheckpointLayout.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Verify/Exchange.h"

#include <nlohmann/json.hpp>

namespace dagplan::format {
namespace {

using Json = nlohmann::json;

/// Where a value stands in its document.
struct Path {
  const Path *parent = nullptr;
  std::string_view key;
  size_t index = 0;

  std::string str() const {
    if (!parent)
      return "";
    std::string start = parent->str();
    return key.empty() ? concat(start, "[", index, "]")
                       : concat(start, start.empty() ? "" : ".", key);
  }
};

[[noreturn]] void invalid(const Path &path, std::string_view fault) {
  std::string where = path.str();
  fail(where.find("checkpoint") == std::string::npos ? "invalid_record: "
                                                     : "layout_mismatch: ",
       where, path.parent ? ": " : "", fault);
}

void expect(bool holds, const Json &json, const Path &path,
            std::string_view expected) {
  if (!holds)
    invalid(path, concat("expected ", expected, ", found ",
                         json.is_structured() ? json.type_name()
                                              : json.dump().substr(0, 80)));
}

/// Something to parse into; every field is then overwritten.
template <typename T>
T blank() {
  if constexpr (std::same_as<T, Transfer>)
    return {.staging = {Layout::dense(), Fill::Copy}};
  else
    return {};
}

class Parser {
public:
  Parser(const Json &object, const Path &path) : object(object), path(path) {
    expect(object.is_object(), object, path, "an object");
  }

  void operator()(std::string_view key, auto &value) {
    auto entry = object.find(key);
    if (entry == object.end())
      invalid(path, concat("the field '", key, "' is missing"));
    known.push_back(key);
    parse(*entry, {&path, key}, value);
  }

  template <typename T>
  void unlessEmpty(std::string_view key, std::optional<T> &value) {
    if (object.contains(key))
      (*this)(key, value.emplace());
  }

  template <typename T>
  void unlessEmpty(std::string_view key, std::vector<T> &list) {
    if (object.contains(key))
      (*this)(key, list);
  }

  template <typename T>
  T get(std::string_view key) {
    T value{};
    (*this)(key, value);
    return value;
  }

  void refuseOtherFields() const {
    if (known.size() == object.size())
      return;
    for (const auto &entry : object.items())
      if (std::ranges::find(known, entry.key()) == known.end())
        invalid(path, concat("unknown field '", entry.key(), "'"));
  }

private:
  static void parse(const Json &json, const Path &path, int64_t &number) {
    expect(json.is_number_unsigned() ? json.get<uint64_t>() <= INT64_MAX
                                     : json.is_number_integer(),
           json, path, "an integer");
    number = json.get<int64_t>();
  }

  static void parse(const Json &json, const Path &path, uint64_t &number) {
    expect(json.is_number_unsigned(), json, path, "an unsigned integer");
    number = json.get<uint64_t>();
  }

  static void parse(const Json &json, const Path &path,
                    std::optional<size_t> &number) {
    if (!json.is_null())
      parse(json, path, number.emplace());
  }

  static void parse(const Json &json, const Path &path, bool &flag) {
    expect(json.is_boolean(), json, path, "true or false");
    flag = json.get<bool>();
  }

  static void parse(const Json &json, const Path &path, std::string &string) {
    expect(json.is_string(), json, path, "a string");
    string = json.get<std::string>();
  }

  static bool isName(const Json &json, std::string_view name) {
    return json.is_string() && json.get_ref<const std::string &>() == name;
  }

  template <typename Enum>
  static Enum parseEnum(const Json &json, const Path &path, Enum last,
                        std::string_view (*nameOf)(Enum),
                        std::string_view expected) {
    int value = static_cast<int>(last);
    while (value >= 0 && !isName(json, nameOf(static_cast<Enum>(value))))
      --value;
    expect(value >= 0, json, path, expected);
    return static_cast<Enum>(value);
  }

  static void parse(const Json &json, const Path &path, DType &dtype) {
    dtype = parseEnum(json, path, DType::Complex128, dtypeName, "a dtype");
  }

  static void parse(const Json &json, const Path &path, Space &space) {
    space = parseEnum(json, path, Space::Step, spaceName, "a memory space");
  }

  static void parse(const Json &json, const Path &path, Fill &fill) {
    fill = parseEnum(json, path, Fill::Staged, fillName, "a fill");
  }

  static void parse(const Json &json, const Path &path, Direction &direction) {
    direction =
        parseEnum(json, path, Direction::Receive, directionName, "a direction");
  }

  static void parse(const Json &json, const Path &path, Tag &tag) {
    if (json.is_string())
      parse(json, path, tag.emplace<std::string>());
    else
      parse(json, path, tag.emplace<int64_t>());
  }

  static void parse(const Json &json, const Path &path, Layout &layout) {
    if (isName(json, "dense")) {
      layout = Layout::dense();
      return;
    }
    expect(json.is_object(), json, path, "\"dense\" or a tile");
    Parser field(json, path);
    field("tile", layout.tile);
    expect(!layout.isDense(), json, path, "a tile with at least one axis");
    field.refuseOtherFields();
  }

  template <typename... Kinds>
  static void parse(const Json &json, const Path &path,
                    std::variant<Kinds...> &action) {
    Parser field(json, path);
    auto name = field.get<std::string>("do");
    auto becomes = [&](Action blank) {
      action = std::move(blank);
      return actionName(action) == name;
    };
    if (!(becomes(Kinds{}) || ...))
      invalid(path, concat("unknown action '", name, "'"));
    std::visit([&](auto &kind) { mapFields(field, kind); }, action);
    field.refuseOtherFields();
  }

  template <Record T>
  static void parse(const Json &json, const Path &path, T &value) {
    Parser field(json, path);
    mapFields(field, value);
    field.refuseOtherFields();
  }

  template <typename T>
  static void parse(const Json &json, const Path &path, std::vector<T> &list) {
    expect(json.is_array(), json, path, "a list");
    list.assign(json.size(), blank<T>());
    for (size_t k = 0; k < list.size(); ++k)
      parse(json[k], {&path, {}, k}, list[k]);
  }

  const Json &object;
  Path path;
  std::vector<std::string_view> known;
};

Json parseJson(std::string_view text) {
  try {
    return Json::parse(text);
  } catch (const Json::parse_error &error) {
    // Its own message quotes the bytes, which need not be text.
    fail("it is damaged: it stops being JSON at byte ", error.byte);
  } catch (const Json::exception &error) {
    fail("it is damaged: ", std::string_view(error.what()).substr(0, 200));
  }
}

void expectVersion(Parser &field, std::string_view key, int64_t supported,
                   std::string_view owner = "") {
  if (auto found = field.get<int64_t>(key); found != supported)
    fail("unknown_version: its ", owner, key, " is ", found,
         ", and this runtime's is ", supported, "; plan the graph again");
}

template <typename T>
T parseRecord(std::string_view text) {
  Json json = parseJson(text);
  Parser field(json, {});
  T record;
  mapFields(field, record);
  field.refuseOtherFields();
  return record;
}

} // namespace

RankCheckpoint parseRankCheckpoint(std::string_view text) {
  return parseRecord<RankCheckpoint>(text);
}

JobCheckpoint parseJobCheckpoint(std::string_view text) {
  return parseRecord<JobCheckpoint>(text);
}

PlanDocument parsePlanDocument(std::string_view text) {
  Json json = parseJson(text);
  Parser field(json, {});
  if (auto found = field.get<std::string>("format"); found != formatName)
    fail("its format is '", found, "', expected '", formatName, "'");
  expectVersion(field, "version", planVersion);
  expectVersion(field, "kernel_abi", kernelAbiVersion);
  if (auto own = json.find("checkpoint"); own != json.end()) {
    Path top;
    Parser layout(*own, {&top, "checkpoint"});
    expectVersion(layout, "version", checkpointLayoutVersion,
                  "checkpoint layout's ");
  }
  PlanDocument document;
  field("world_size", document.worldSize);
  bool apart = field.get<bool>("apart");
  document.plan.apartWorldSize = apart ? document.worldSize : 0;
  field("files", document.files);
  mapFields(field, document.plan);
  if (apart || document.worldSize == 1)
    field("ranks", document.plan.ranks);
  field.unlessEmpty("checkpoint", document.plan.checkpoint);
  field.get<std::string>("checksum");
  field.refuseOtherFields();
  return document;
}

RankDocument parseRankDocument(std::string_view text) {
  Json json = parseJson(text);
  Parser field(json, {});
  RankDocument document;
  field("files", document.files);
  mapFields(field, document.rank);
  field.get<std::string>("checksum");
  field.refuseOtherFields();
  return document;
}

MessageSummary parseSummary(std::string_view text) {
  return parseRecord<MessageSummary>(text);
}

std::vector<std::string> listedFiles(std::string_view text) {
  // The list comes first, one file to a line, so it is found without parsing a
  // document that may be large, or damaged further on.
  std::vector<std::string> names;
  for (size_t end = text.find('\n'); end != std::string_view::npos;
       end = text.find('\n')) {
    text.remove_prefix(end + 1);
    Json file = Json::parse(text.substr(0, text.find('}') + 1), nullptr, false);
    if (!file.contains("xxh3") || !file["name"].is_string())
      break;
    names.push_back(file["name"].get<std::string>());
  }
  return names;
}

} // namespace dagplan::format
