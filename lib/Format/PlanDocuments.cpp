// Prints and parses whole JSON documents: plan.json, the files of ranks, and
// the records that ranks exchange.

#include "dagplan/Format/PlanDocuments.h"

#include "dagplan/Format/CheckpointLayout.h"
#include "dagplan/Format/PlanFields.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Hash.h"

namespace dagplan::format {

void mapFields(auto &field, Is<FileHash> auto &file) {
  field("name", file.name);
  field("xxh3", file.xxh3);
}

namespace {

JsonField parseDocument(std::string_view text) {
  JsonField root = JsonField::parse(text, "", "it is damaged");
  root.setCause([](std::string_view path) -> std::string_view {
    return path.find("checkpoint") == std::string_view::npos
               ? "invalid_record"
               : "layout_mismatch";
  });
  return root;
}

void expectVersion(const JsonField &field, int64_t supported,
                   std::string_view name) {
  if (auto found = field.as<int64_t>(); found != supported)
    fail("unknown_version: its ", name, " is ", found,
         ", and this runtime's is ", supported, "; plan the graph again");
}

/// Returns the end of a document. It is spelled out, because a reader finds the
/// checksum by its length and without parsing.
std::string checksumField(std::string_view body, uint64_t seed) {
  return concat(",\n\"checksum\": \"", toHex(hashBytes(body, seed)), "\"}\n");
}

std::string printWithChecksum(uint64_t seed, auto writeFields) {
  std::string text = jsonObject(writeFields, JsonStyle::Spaced);
  text.pop_back();
  text += checksumField(text, seed);
  return text;
}

} // namespace

bool hasValidChecksum(std::string_view text, uint64_t seed) {
  size_t length = checksumField("", seed).size();
  return text.size() > length &&
         text.ends_with(
             checksumField(text.substr(0, text.size() - length), seed));
}

std::string_view beforeCheckpoints(std::string_view text) {
  return text.substr(0, text.find(R"(, "checkpoint": {)"));
}

std::string printPlanDocument(const Plan &plan,
                              const std::vector<FileHash> &files,
                              bool withRanks) {
  return printWithChecksum(0, [&](JsonWriter &json) {
    json.field("format", formatName);
    json.field("version", planVersion);
    json.field("kernel_abi", kernelAbiVersion);
    bool apart = plan.apartWorldSize > 0;
    json.field("world_size",
               apart ? plan.apartWorldSize : std::ssize(plan.ranks));
    json.field("apart", apart);
    json.field("files", files);
    json.fields(plan);
    if (withRanks)
      json.field("ranks", plan.ranks);
    if (plan.checkpoint)
      json.field("checkpoint", *plan.checkpoint);
  });
}

PlanDocument parsePlanDocument(std::string_view text) {
  JsonField root = parseDocument(text);
  JsonObjectReader field(root);
  if (std::string found = field["format"].text(); found != formatName)
    fail("its format is '", found, "', expected '", formatName, "'");
  expectVersion(field["version"], planVersion, "version");
  expectVersion(field["kernel_abi"], kernelAbiVersion, "kernel_abi");
  if (std::optional<JsonField> layout = root.find("checkpoint"))
    expectVersion((*layout)["version"], checkpointLayoutVersion,
                  "checkpoint layout's version");
  PlanDocument document;
  field("world_size", document.worldSize);
  bool apart = field["apart"].flag();
  document.plan.apartWorldSize = apart ? document.worldSize : 0;
  field("files", document.files);
  mapFields(field, document.plan);
  if (apart || document.worldSize == 1)
    field("ranks", document.plan.ranks);
  field.unlessEmpty("checkpoint", document.plan.checkpoint);
  field["checksum"].text();
  field.refuseOtherFields();
  return document;
}

std::string printRankDocument(const RankPlan &rank,
                              const std::vector<FileHash> &files,
                              uint64_t seed) {
  return printWithChecksum(seed, [&](JsonWriter &json) {
    json.field("files", files);
    json.fields(rank);
  });
}

RankDocument parseRankDocument(std::string_view text) {
  JsonObjectReader field(parseDocument(text));
  RankDocument document;
  field("files", document.files);
  mapFields(field, document.rank);
  field["checksum"].text();
  field.refuseOtherFields();
  return document;
}

std::vector<std::string> listedFiles(std::string_view text) {
  // The list comes first, one file to a line, so it is found without parsing a
  // document that may be large, or damaged further on.
  std::vector<std::string> names;
  for (size_t end = text.find('\n'); end != std::string_view::npos;
       end = text.find('\n')) {
    text.remove_prefix(end + 1);
    try {
      JsonField file = parseDocument(text.substr(0, text.find('}') + 1));
      if (!file.has("xxh3"))
        break;
      names.push_back(file["name"].text());
    } catch (const Error &) {
      break;
    }
  }
  return names;
}

std::string printCheckpoint(const RankCheckpoint &rank) {
  return toJson(rank, JsonStyle::Spaced);
}

RankCheckpoint parseRankCheckpoint(std::string_view text) {
  return parseDocument(text).as<RankCheckpoint>();
}

std::string printCheckpoint(const JobCheckpoint &job) {
  return toJson(job, JsonStyle::Spaced);
}

JobCheckpoint parseJobCheckpoint(std::string_view text) {
  return parseDocument(text).as<JobCheckpoint>();
}

std::string printSummary(const MessageSummary &summary) {
  return toJson(summary, JsonStyle::Spaced);
}

MessageSummary parseSummary(std::string_view text) {
  return parseDocument(text).as<MessageSummary>();
}

} // namespace dagplan::format
