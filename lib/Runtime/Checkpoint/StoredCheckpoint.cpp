// Names, lists and verifies the files of checkpoints.

#include "Metadata.h"

#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/Hash.h"

#include <charconv>

namespace fs = std::filesystem;

namespace dagplan::checkpoint {
namespace {

bool isPlain(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') ||
         (c >= 'A' && c <= 'Z') || c == '_' || c == '-' || c == '.';
}

} // namespace

std::string npyName(std::string_view name) {
  constexpr size_t longest = 200;
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string text;
  for (char c : name) {
    auto byte = static_cast<unsigned char>(c);
    if (isPlain(c) && (c != '.' || !text.empty()))
      text += c;
    else
      text += {'%', digits[byte >> 4], digits[byte & 15]};
  }
  if (text.size() > longest)
    text = concat(text.substr(0, longest), "~", toHex(hashBytes(name)));
  return text + ".npy";
}

fs::path rankFolder(const fs::path &checkpoint, int64_t rank) {
  return checkpoint / concat("rank", rank);
}

fs::path stateFile(const fs::path &checkpoint, int64_t rank,
                   const format::StateLayout &state) {
  return rankFolder(checkpoint, rank) / npyName(state.name);
}

fs::path rowsFile(const fs::path &checkpoint, int64_t rank,
                  std::string_view name) {
  // No state's file has this name, because `npyName` escapes the equals sign.
  return rankFolder(checkpoint, rank) / ("rows=" + npyName(name));
}

fs::path blocksFile(const fs::path &checkpoint, int64_t rank) {
  return rankFolder(checkpoint, rank) / "blocks.xxh3";
}

std::map<int64_t, fs::path> listCheckpoints(const fs::path &folder) {
  constexpr std::string_view prefix = "step-";
  std::error_code error;
  fs::directory_iterator entries(folder, error);
  if (error)
    fail(folder.string(), ": cannot list it: ", error.message());
  std::map<int64_t, fs::path> found;
  for (const fs::directory_entry &entry : entries) {
    std::string name = entry.path().filename();
    int64_t step = 0;
    if (name.starts_with(prefix))
      std::from_chars(&name[prefix.size()], name.data() + name.size(), step);
    if (step > 0 && name == concat(prefix, step))
      found[step] = entry.path();
  }
  return found;
}

std::vector<fs::path> checkpointsAt(const fs::path &path) {
  std::vector<fs::path> found;
  for (const auto &entry : listCheckpoints(path))
    found.push_back(entry.second);
  if (!found.empty())
    return found;
  if (!exists(path / manifestFile) && !exists(rankFolder(path, 0) / indexFile))
    fail(path.string(), ": it is no checkpoint, and holds none");
  return {path};
}

void verifyFile(const fs::path &file, const FileRecord &expected) {
  FileRecord found = reportAsDamage([&] {
    std::string hash = toHex(hashFile(file));
    return FileRecord{static_cast<int64_t>(file_size(file)), hash};
  });
  expectRecord(file, found, expected);
}

std::string readSoundFile(const fs::path &file, const FileRecord &expected) {
  std::string bytes = reportAsDamage([&] { return readFile(file); });
  expectRecord(file, recordOf(bytes), expected);
  return bytes;
}

Manifest readManifest(const fs::path &checkpoint) {
  fs::path file = checkpoint / manifestFile;
  return parseManifest(reportAsDamage([&] { return readFile(file); }), file);
}

Index readIndex(const fs::path &checkpoint, const Manifest &manifest,
                int64_t rank) {
  fs::path file = rankFolder(checkpoint, rank) / indexFile;
  Index index = parseIndex(readSoundFile(file, manifest.indexes.at(rank)),
                           manifest.step, file);
  index.rank = rank;
  return index;
}

std::vector<std::string> verifyFiles(const fs::path &checkpoint,
                                     const Index &index) {
  std::vector<std::string> failures;
  auto verify = [&](const fs::path &file, const FileRecord &expected) {
    try {
      verifyFile(file, expected);
    } catch (const Damage &damage) {
      failures.emplace_back(damage.what());
    }
  };
  for (const auto &[state, expected] : index.states)
    verify(stateFile(checkpoint, index.rank, state), expected);
  for (const auto &[name, rows] : index.rows)
    verify(rowsFile(checkpoint, index.rank, name), rows.file);
  if (!index.rows.empty())
    verify(blocksFile(checkpoint, index.rank), index.blocks);
  return failures;
}

void verifyCheckpoints(const fs::path &path,
                       const std::function<void(const fs::path &)> &onSound) {
  std::string failures;
  auto collectingDamage = [&](auto check) {
    try {
      check();
    } catch (const Damage &damage) {
      failures += concat("\n  ", damage.what());
    }
  };
  for (const fs::path &checkpoint : checkpointsAt(path)) {
    size_t before = failures.size();
    Manifest manifest;
    collectingDamage([&] { manifest = readManifest(checkpoint); });
    for (int64_t rank = 0; rank < std::ssize(manifest.indexes); ++rank)
      collectingDamage([&] {
        for (const std::string &failure :
             verifyFiles(checkpoint, readIndex(checkpoint, manifest, rank)))
          failures += "\n  " + failure;
      });
    if (failures.size() == before)
      onSound(checkpoint);
  }
  if (!failures.empty())
    fail("corrupt: these files are damaged:", failures);
}

} // namespace dagplan::checkpoint
