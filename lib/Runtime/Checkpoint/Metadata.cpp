// Defines the JSON of manifests, indexes and reports about checkpoints.

#include "Metadata.h"

#include "dagplan/Format/Captures.h"
#include "dagplan/Format/CheckpointLayout.h"
#include "dagplan/Format/RankMap/Wire.h"
#include "dagplan/Runtime/Checkpoint/Checkpointer.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Hash.h"

#include <nlohmann/json.hpp>

namespace fs = std::filesystem;

namespace dagplan::checkpoint {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view formatName = "dagplan.checkpoint";

/// Returns the end of a manifest's text: a last field with the hash of all that
/// comes before it.
std::string sealOf(std::string_view body) {
  return concat(",\n \"xxh3\": \"", toHex(hashBytes(body)), "\"\n}\n");
}

bool isSealed(std::string_view text) {
  size_t body = text.size() - std::min(text.size(), sealOf("").size());
  return text.ends_with(sealOf(text.substr(0, body)));
}

/// Returns whether the manifest's hash would match if it had this format's
/// version.
bool onlyVersionIsDamaged(std::string_view text) {
  constexpr std::string_view key = R"("version":)";
  size_t start = text.find(key), end = text.find(',', start);
  return end != std::string_view::npos &&
         isSealed(concat(text.substr(0, start), key, " ", formatVersion,
                         text.substr(end)));
}

int64_t readCount(const JsonField &field) {
  return field.integer(0, INT64_MAX);
}

DType readDType(const JsonField &field) {
  std::optional<DType> parsed = parseDType(field.text());
  if (!parsed)
    field.refuse("it is no dtype");
  return *parsed;
}

std::vector<int64_t> readShape(const JsonField &field) {
  return wire::parse<std::vector<int64_t>>(field);
}

FileRecord readRecord(const JsonField &json) {
  return {readCount(json["bytes"]), json["xxh3"].text()};
}

SavedState readState(const JsonField &json, int64_t step) {
  format::StateLayout state;
  state.name = json["name"].text();
  state.input = json["input"].text();
  state.dtype = readDType(json["dtype"]);
  state.shape = readShape(json["shape"]);
  state.contents = json["contents"].text();
  state.axis = wire::parse<int64_t>(json["axis"]);
  state.length = wire::parse<int64_t>(json["length"]);
  state.perStep = wire::parse<int64_t>(json["per_step"]);
  FileRecord file = readRecord(json);
  try {
    format::verifyStateLayout(state);
    if (file.bytes <= format::savedPart(state, step).bytes())
      fail("state '", state.name, "' does not fit in its file");
  } catch (const Error &error) {
    json.refuse(error.what());
  }
  return {std::move(state), std::move(file)};
}

GuardedInput readInput(const JsonField &json) {
  GuardedInput input{json["name"].text(), json["role"].text(),
                     readDType(json["dtype"]), readShape(json["shape"]),
                     json["xxh3"].text()};
  if (input.role != "stream")
    return input;
  if (input.shape.empty())
    json["shape"].refuse("a stream has rows");
  input.usedXxh3 = json["used_xxh3"].text();
  return input;
}

Json toJson(const Manifest &manifest) {
  return {{"format", formatName},
          {"version", formatVersion},
          {"step", manifest.step},
          {"every", manifest.every},
          {"world_size", manifest.indexes.size()},
          {"schema", manifest.schema},
          {"graph_hash", manifest.graphHash},
          {"plan_hash", manifest.planHash},
          {"release", manifest.release},
          {"whole", manifest.whole},
          {"same_split", manifest.sameSplit}};
}

Json toJson(const Index &index) {
  Json json{{"rank", index.rank},
            {"states", Json::array()},
            {"inputs", Json::array()}};
  for (const auto &[state, file] : index.states) {
    json["states"].push_back({{"name", state.name},
                              {"input", state.input},
                              {"dtype", dtypeName(state.dtype)},
                              {"shape", state.shape},
                              {"contents", state.contents},
                              {"axis", state.axis},
                              {"length", state.length},
                              {"per_step", state.perStep},
                              {"file", npyName(state.name)},
                              {"bytes", file.bytes},
                              {"xxh3", file.xxh3}});
    if (auto first = index.firstValues.find(state.name);
        first != index.firstValues.end())
      json["states"].back()["first_xxh3"] = first->second;
  }
  for (const GuardedInput &input : index.inputs) {
    json["inputs"].push_back({{"name", input.name},
                              {"role", input.role},
                              {"dtype", dtypeName(input.dtype)},
                              {"shape", input.shape},
                              {"xxh3", input.xxh3}});
    if (input.role == "stream")
      json["inputs"].back()["used_xxh3"] = input.usedXxh3;
  }
  return json;
}

JsonField parseJson(std::string_view text, const fs::path &file) {
  return reportAsDamage(
      [&] { return JsonField::parse(text, file, "damaged"); });
}

} // namespace

FileRecord recordOf(std::string_view bytes) {
  return {std::ssize(bytes), toHex(hashBytes(bytes))};
}

void expectRecord(const fs::path &file, const FileRecord &found,
                  const FileRecord &expected) {
  if (found.bytes != expected.bytes)
    throw Damage(concat(file.string(), ": it has ", found.bytes,
                        " bytes, expected ", expected.bytes));
  if (found.xxh3 != expected.xxh3)
    throw Damage(concat(file.string(), ": its hash is ", found.xxh3,
                        ", expected ", expected.xxh3));
}

std::string printManifest(const Manifest &manifest) {
  Json json = toJson(manifest);
  for (const FileRecord &index : manifest.indexes)
    json["indexes"].push_back({{"bytes", index.bytes}, {"xxh3", index.xxh3}});
  std::string text = json.dump(1);
  text.resize(text.rfind('\n'));
  return text + sealOf(text);
}

Manifest parseManifest(std::string_view text, const fs::path &file) {
  JsonField json = parseJson(text, file);
  // A later format may be hashed in another way, so the version is checked
  // first.
  int64_t version = reportAsDamage([&] { return readCount(json["version"]); });
  if (version > formatVersion && !onlyVersionIsDamaged(text))
    fail("unknown_version: ", file.string(), " has version ", version,
         ", and this release reads up to ", formatVersion);
  return reportAsDamage([&] {
    if (!isSealed(text))
      json.refuse("it does not have the hash that it states");
    Manifest manifest{.step = json["step"].integer(1, INT64_MAX),
                      .every = readCount(json["every"]),
                      .schema = json["schema"].text(),
                      .graphHash = json["graph_hash"].text(),
                      .planHash = json["plan_hash"].text(),
                      .release = json["release"].text(),
                      .whole = json["whole"].flag(),
                      .sameSplit = json["same_split"].flag()};
    for (const JsonField &index : json["indexes"].elements())
      manifest.indexes.push_back(readRecord(index));
    if (json["format"].text() != formatName || manifest.indexes.empty())
      json.refuse("it describes no checkpoint");
    return manifest;
  });
}

std::string printIndex(const Index &index) {
  return toJson(index).dump(1) + "\n";
}

Index parseIndex(std::string_view text, int64_t step, const fs::path &file) {
  JsonField json = parseJson(text, file);
  return reportAsDamage([&] {
    Index index{readCount(json["rank"])};
    for (const JsonField &state : json["states"].elements()) {
      index.states.push_back(readState(state, step));
      if (state.has("first_xxh3"))
        index.firstValues[state["name"].text()] = state["first_xxh3"].text();
    }
    for (const JsonField &input : json["inputs"].elements())
      index.inputs.push_back(readInput(input));
    return index;
  });
}

std::string inspectCheckpoints(const fs::path &path) {
  Json all = Json::array();
  for (const fs::path &checkpoint : checkpointsAt(path)) {
    Json json{{"path", checkpoint.string()}};
    try {
      Manifest manifest = readManifest(checkpoint);
      json.update(toJson(manifest));
      uint64_t bytes = 0;
      Json ranks;
      for (int64_t rank = 0; rank < std::ssize(manifest.indexes); ++rank) {
        Index index = readIndex(checkpoint, manifest, rank);
        for (const SavedState &state : index.states)
          bytes += state.file.bytes;
        ranks.push_back(toJson(index));
      }
      json["bytes"] = bytes;
      json["ranks"] = std::move(ranks);
    } catch (const Error &error) {
      json["error"] = error.what();
    }
    all.push_back(std::move(json));
  }
  return Json{{"checkpoints", all}}.dump(-1, ' ', false,
                                         Json::error_handler_t::replace);
}

std::string printSummary(const Summary &summary) {
  return Json{{"resumed_from", summary.resumedFrom},
              {"last_saved", summary.lastSaved},
              {"saves", summary.saves},
              {"failed_saves", summary.failedSaves},
              {"background_saves", summary.backgroundSaves},
              {"snapshot_bytes", summary.snapshotBytes},
              {"pause_seconds", summary.pauseSeconds},
              {"stopped", summary.stopped}}
      .dump();
}

} // namespace dagplan::checkpoint
