#include "Fields.h"

#include "dagplan/Format/CheckpointLayout.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Hash.h"
#include "dagplan/Support/JsonText.h"
#include "dagplan/Verify/Exchange.h"

namespace dagplan::format {
namespace {

/// Prints as it goes, because a tree of JSON values would take many times the
/// plan's own memory. Each struct in a list gets a line.
class Printer {
public:
  explicit Printer(std::string &text) : text(text) {}

  void operator()(std::string_view key, const auto &value) {
    text += text.ends_with('{') ? "\"" : ", \"";
    text += key;
    text += "\": ";
    print(value);
  }

  template <typename T>
  void unlessEmpty(std::string_view key, const std::optional<T> &value) {
    if (value)
      (*this)(key, *value);
  }

  template <typename T>
  void unlessEmpty(std::string_view key, const std::vector<T> &list) {
    if (!list.empty())
      (*this)(key, list);
  }

private:
  void print(std::integral auto number) { text += std::to_string(number); }
  void print(bool flag) { text += flag ? "true" : "false"; }
  void print(std::string_view string) { text += quoteJson(string); }
  void print(DType dtype) { print(dtypeName(dtype)); }
  void print(Space space) { print(spaceName(space)); }
  void print(Fill fill) { print(fillName(fill)); }
  void print(Direction direction) { print(directionName(direction)); }
  void print(const std::same_as<Tag> auto &tag) { text += describeTag(tag); }

  void print(const Action &action) {
    text += '{';
    (*this)("do", actionName(action));
    std::visit([&](const auto &kind) { mapFields(*this, kind); }, action);
    text += '}';
  }

  void print(const Layout &layout) {
    if (layout.isDense())
      return print(std::string_view("dense"));
    text += '{';
    (*this)("tile", layout.tile);
    text += '}';
  }

  void print(const std::optional<size_t> &number) {
    text += number ? std::to_string(*number) : "null";
  }

  template <Record T>
  void print(const T &value) {
    text += '{';
    mapFields(*this, value);
    text += '}';
  }

  template <typename T>
  void print(const std::vector<T> &list) {
    constexpr bool byLines =
        std::is_class_v<T> && !std::same_as<T, std::string>;
    text += '[';
    ++depth;
    for (const T &element : list) {
      if (&element != list.data())
        text += byLines ? "," : ", ";
      if (byLines)
        text.append(1, '\n').append(depth, ' ');
      print(element);
    }
    --depth;
    text += ']';
  }

  std::string &text;
  size_t depth = 0;
};

std::string checksumField(std::string_view body, uint64_t seed) {
  return concat(",\n\"checksum\": \"", toHex(hashBytes(body, seed)), "\"}\n");
}

std::string printRecord(const auto &record) {
  std::string text = "{";
  Printer field(text);
  mapFields(field, record);
  return text + "}";
}

} // namespace

std::string printCheckpoint(const RankCheckpoint &rank) {
  return printRecord(rank);
}

std::string printCheckpoint(const JobCheckpoint &job) {
  return printRecord(job);
}

std::string_view beforeCheckpoints(std::string_view text) {
  return text.substr(0, text.find(R"(, "checkpoint": {)"));
}

std::string printPlanDocument(const Plan &plan,
                              const std::vector<FileHash> &files,
                              bool withRanks) {
  std::string text = "{";
  Printer field(text);
  field("format", formatName);
  field("version", planVersion);
  field("kernel_abi", kernelAbiVersion);
  bool apart = plan.apartWorldSize > 0;
  field("world_size", apart ? plan.apartWorldSize : std::ssize(plan.ranks));
  field("apart", apart);
  field("files", files);
  mapFields(field, plan);
  if (withRanks)
    field("ranks", plan.ranks);
  field.unlessEmpty("checkpoint", plan.checkpoint);
  text += checksumField(text, 0);
  return text;
}

std::string printRankDocument(const RankPlan &rank,
                              const std::vector<FileHash> &files,
                              uint64_t seed) {
  std::string text = "{";
  Printer field(text);
  field("files", files);
  mapFields(field, rank);
  text += checksumField(text, seed);
  return text;
}

std::string printSummary(const MessageSummary &summary) {
  return printRecord(summary);
}

bool hasValidChecksum(std::string_view text, uint64_t seed) {
  size_t length = checksumField("", seed).size();
  return text.size() > length &&
         text.ends_with(
             checksumField(text.substr(0, text.size() - length), seed));
}

} // namespace dagplan::format
