// Reads and writes the JSON files of a status directory.

#include "dagplan/Runtime/Status/RunFolder.h"

#include "dagplan/Format/RankMap/RankMapJson.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/Hash.h"

#include <chrono>
#include <fstream>
#include <random>
#include <sstream>

namespace fs = std::filesystem;

namespace dagplan::status {
namespace {

constexpr const char *claimName = "dagplan-run.json";
constexpr int64_t formatVersion = 1;
constexpr size_t idDigits = 16;

void replaceFile(const fs::path &path, std::string_view writer,
                 const auto &writeFields) {
  fs::path temporary = concat(path.string(), ".", writer, ".new");
  std::error_code error;
  try {
    writeFile(temporary, jsonObject(writeFields) + "\n");
    fs::rename(temporary, path);
  } catch (const std::runtime_error &) {
    fs::remove(temporary, error);
    throw;
  }
}

/// Reads the file through one descriptor, because it may be replaced meanwhile.
std::optional<JsonField> readIfPresent(const fs::path &path) {
  std::error_code error;
  if (fs::status(path, error).type() == fs::file_type::not_found)
    return std::nullopt;
  requireRegularFile(path);
  std::ifstream file(path);
  if (!file)
    fail(path.string(), ": cannot read it");
  std::ostringstream text;
  text << file.rdbuf();
  return JsonField::parse(text.view(), path.string());
}

template <typename T>
RankPatch<T> patchWithin(const JsonField &field, uint64_t ranks) {
  auto patch = field.as<RankPatch<T>>();
  if (!patch.empty() && patch.spans().back().range.end > ranks)
    field.refuse(concat("it goes beyond the run's ", ranks, " ranks"));
  return patch;
}

} // namespace

std::string RunFolder::newId() {
  std::random_device random;
  return toHex(Hash{random()} << 32 | random()).substr(32 - idDigits);
}

std::optional<RunFolder> RunFolder::current(const fs::path &directory) {
  std::optional<JsonField> file = readIfPresent(directory / claimName);
  if (!file)
    return std::nullopt;
  (*file)["version"].integer(formatVersion, formatVersion);
  RunFolder run{directory, (*file)["run"].text(),
                (*file)["ranks"].integer(1, maxRanks)};
  run.hosts = (*file)["hosts"].integer(1, run.ranks);
  run.steps = (*file)["steps"].integer(0, INT64_MAX);
  if (run.id.size() != idDigits ||
      run.id.find_first_not_of("0123456789abcdef") != std::string::npos)
    (*file)["run"].refuse(concat("expected ", idDigits, " hexadecimal digits"));
  return run;
}

void RunFolder::clear(const fs::path &directory) {
  std::optional<RunFolder> old;
  try {
    old = current(directory);
  } catch (const Error &) {
    old = std::nullopt;
  }
  std::error_code ignored;
  fs::remove(directory / claimName, ignored);
  if (old)
    fs::remove_all(old->path(), ignored);
}

void RunFolder::claim() const {
  replaceFile(directory / claimName, id, [&](JsonWriter &json) {
    json.field("version", formatVersion);
    json.field("run", id);
    json.field("ranks", ranks);
    json.field("hosts", hosts);
    json.field("steps", steps);
  });
}

fs::path RunFolder::hostPath(int64_t host) const {
  return path() / concat("host-", host, ".json");
}

fs::path RunFolder::notesPath(int64_t host) const {
  return path() / concat("host-", host, ".notes");
}

void RunFolder::write(int64_t host, const HostFile &file,
                      int64_t writer) const {
  replaceFile(hostPath(host), concat(writer), [&](JsonWriter &json) {
    json.field("run", id);
    json.field("counter", file.counter);
    json.field("time", file.time);
    json.field("machine", file.machine);
    json.field("children", file.childCounters);
    json.field("stalled_seconds", file.report.stalledSeconds);
    json.field("states", file.report.states);
    json.field("where", file.report.locations);
  });
}

std::optional<HostFile> RunFolder::read(int64_t host) const {
  std::optional<JsonField> found = readIfPresent(hostPath(host));
  if (!found || (*found)["run"].text() != id)
    return std::nullopt;
  const JsonField &file = *found;
  return HostFile{file["counter"].integer(1, INT64_MAX),
                  file["time"].number(),
                  file["machine"].text(),
                  file["children"].as<std::vector<int64_t>>(),
                  {patchWithin<RankState>(file["states"], ranks),
                   patchWithin<Location>(file["where"], ranks),
                   file["stalled_seconds"].number()}};
}

double wallSeconds() {
  using namespace std::chrono;
  return duration<double>(system_clock::now().time_since_epoch()).count();
}

const std::string &thisMachine() {
  static const std::string id = [] {
    std::string line;
    std::ifstream("/proc/sys/kernel/random/boot_id") >> line;
    return line;
  }();
  return id;
}

} // namespace dagplan::status
