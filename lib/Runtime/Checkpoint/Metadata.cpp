// Defines the JSON of manifests, indexes and reports about checkpoints.

#include "Metadata.h"

#include "GlobalRows.h"
#include "dagplan/Format/Captures.h"
#include "dagplan/Format/CheckpointFields.h"
#include "dagplan/Format/CheckpointLayout.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Hash.h"
#include "dagplan/Support/Json.h"

#include <set>

namespace fs = std::filesystem;

namespace dagplan::checkpoint {
namespace {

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

/// Returns whether the manifest's hash would match if it had a version that
/// this release reads.
bool onlyVersionIsDamaged(std::string_view text) {
  constexpr std::string_view key = R"("version":)";
  size_t start = text.find(key), end = text.find(',', start);
  if (end == std::string_view::npos)
    return false;
  for (int64_t version = 1; version <= formatVersion; ++version)
    if (isSealed(
            concat(text.substr(0, start), key, " ", version, text.substr(end))))
      return true;
  return false;
}

int64_t readCount(const JsonField &field) {
  return field.integer(0, INT64_MAX);
}

FileRecord readRecord(const JsonField &json) {
  return {readCount(json["bytes"]), json["xxh3"].text()};
}

/// Lists the fields of a state's layout that a checkpoint keeps.
void mapStoredFields(auto &field, Is<format::StateLayout> auto &state) {
  field("name", state.name);
  field("input", state.input);
  field("dtype", state.dtype);
  field("shape", state.shape);
  field("contents", state.contents);
  field("axis", state.axis);
  field("length", state.length);
  field("per_step", state.perStep);
}

SavedState readState(const JsonField &json, int64_t step) {
  format::StateLayout state;
  JsonObjectReader reader(json);
  mapStoredFields(reader, state);
  reader.unlessEmpty("distribution", state.distribution);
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
  GuardedInput input{
      json["name"].text(), json["role"].text(), json["dtype"].as<DType>(),
      json["shape"].as<std::vector<int64_t>>(), json["xxh3"].text()};
  JsonObjectReader reader(json);
  reader.unlessEmpty("distribution", input.distribution);
  reader.unlessEmpty("row_sum", input.rowSum);
  reader.unlessEmpty("used_row_sum", input.usedRowSum);
  if (input.role != "stream")
    return input;
  if (input.shape.empty())
    json["shape"].refuse("a stream has rows");
  input.usedXxh3 = json["used_xxh3"].text();
  return input;
}

/// Reads the records of the rows and their blocks, and checks that they suit
/// the states, so that no read of a row is out of bounds.
void readRowRecords(const JsonField &json, int64_t step, Index &index) {
  if (json.has("rows")) {
    for (const JsonField &rows : json["rows"].elements()) {
      SavedRows saved{readCount(rows["count"]), readRecord(rows)};
      if (saved.file.bytes / 8 <= saved.count)
        rows.refuse("the rows do not fit in their file");
      index.rows[rows["name"].text()] = std::move(saved);
    }
    index.blocks = readRecord(json["blocks"]);
  }
  int64_t bytesLeft = index.blocks.bytes;
  for (const auto &[state, file] : index.states) {
    if (!hasRows(state))
      continue;
    auto rows = index.rows.find(rowsName(state));
    if (rows == index.rows.end() || rows->second.count != state.shape[0])
      json.refuse(
          concat("the rows of state '", state.name, "' are not listed"));
    bytesLeft -= RowBlocks(state, step).count * blockHashBytes;
    if (bytesLeft < 0)
      json.refuse("the hashes of the blocks do not fit in their file");
  }
}

void writeRecord(JsonWriter &json, const FileRecord &record) {
  json.field("bytes", record.bytes);
  json.field("xxh3", record.xxh3);
}

/// Writes all fields but the records of the indexes.
void writeManifestFields(JsonWriter &json, const Manifest &manifest) {
  json.field("format", formatName);
  json.field("version", manifest.version);
  json.field("step", manifest.step);
  json.field("every", manifest.every);
  json.field("world_size", manifest.indexes.size());
  json.field("schema", manifest.schema);
  json.field("graph_hash", manifest.graphHash);
  json.field("plan_hash", manifest.planHash);
  json.field("release", manifest.release);
  json.field("whole", manifest.whole);
  json.field("same_split", manifest.sameSplit);
}

void writeIndexFields(JsonWriter &json, const Index &index) {
  auto field = [&](auto key, const auto &value) { json.field(key, value); };
  field("rank", index.rank);
  json.key("states").array(index.states, [&](const SavedState &saved) {
    json.object([&] {
      mapStoredFields(field, saved.state);
      field("file", npyName(saved.state.name));
      writeRecord(json, saved.file);
      if (saved.state.distribution)
        field("distribution", saved.state.distribution);
      const auto &[hashes, rowSums] = index.firstValues;
      if (hashes.contains(saved.state.name))
        field("first_xxh3", hashes.at(saved.state.name));
      if (rowSums.contains(saved.state.name))
        field("first_row_sum", rowSums.at(saved.state.name));
    });
  });
  json.key("inputs").array(index.inputs, [&](const GuardedInput &input) {
    json.object([&] {
      field("name", input.name);
      field("role", input.role);
      field("dtype", input.dtype);
      field("shape", input.shape);
      field("xxh3", input.xxh3);
      if (input.role == "stream")
        field("used_xxh3", input.usedXxh3);
      if (input.distribution)
        field("distribution", input.distribution);
      if (!input.rowSum.empty())
        field("row_sum", input.rowSum);
      if (!input.usedRowSum.empty())
        field("used_row_sum", input.usedRowSum);
    });
  });
  if (index.rows.empty())
    return;
  json.key("rows").array(index.rows, [&](const auto &named) {
    json.object([&] {
      field("name", named.first);
      field("count", named.second.count);
      field("file", rowsFile("", 0, named.first).filename().string());
      writeRecord(json, named.second.file);
    });
  });
  json.key("blocks").object([&] { writeRecord(json, index.blocks); });
}

void writeInspection(JsonWriter &json, const fs::path &checkpoint) {
  json.field("path", checkpoint.string());
  try {
    Manifest manifest = readManifest(checkpoint);
    writeManifestFields(json, manifest);
    uint64_t bytes = 0;
    std::vector<Index> indexes;
    for (int64_t rank = 0; rank < std::ssize(manifest.indexes); ++rank) {
      indexes.push_back(readIndex(checkpoint, manifest, rank));
      for (const SavedState &state : indexes.back().states)
        bytes += state.file.bytes;
    }
    json.field("bytes", bytes);
    json.key("ranks").array(indexes, [&](const Index &index) {
      json.object([&] { writeIndexFields(json, index); });
    });
  } catch (const Error &error) {
    json.field("error", error.what());
  }
}

JsonField parseJson(std::string_view text, const fs::path &file) {
  return reportAsDamage([&] {
    JsonField root = JsonField::parse(text, file, "damaged");
    // Printing refuses a document that is nested absurdly deep, which tells the
    // user more than a wrong hash does.
    root.print();
    return root;
  });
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
  auto writeFields = [&](JsonWriter &json) {
    writeManifestFields(json, manifest);
    json.key("indexes").array(manifest.indexes, [&](const FileRecord &index) {
      json.object([&] { writeRecord(json, index); });
    });
  };
  std::string text = jsonObject(writeFields, JsonStyle::Indented);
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
    Manifest manifest{.version = version,
                      .step = json["step"].integer(1, INT64_MAX),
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
  auto writeFields = [&](JsonWriter &json) { writeIndexFields(json, index); };
  return jsonObject(writeFields, JsonStyle::Indented) + "\n";
}

Index parseIndex(std::string_view text, int64_t step, const fs::path &file) {
  JsonField json = parseJson(text, file);
  return reportAsDamage([&] {
    Index index{readCount(json["rank"])};
    std::set<std::string> names;
    for (const JsonField &state : json["states"].elements()) {
      index.states.push_back(readState(state, step));
      const std::string &name = index.states.back().state.name;
      if (!names.insert(name).second)
        state.refuse("another state has its name");
      if (state.has("first_xxh3"))
        state["first_xxh3"].read(index.firstValues.hashes[name]);
      if (state.has("first_row_sum"))
        state["first_row_sum"].read(index.firstValues.rowSums[name]);
    }
    for (const JsonField &input : json["inputs"].elements())
      index.inputs.push_back(readInput(input));
    readRowRecords(json, step, index);
    return index;
  });
}

std::string inspectCheckpoints(const fs::path &path) {
  return jsonObject([&](JsonWriter &json) {
    json.key("checkpoints").array(checkpointsAt(path), [&](const auto &each) {
      json.object([&] { writeInspection(json, each); });
    });
  });
}

} // namespace dagplan::checkpoint
