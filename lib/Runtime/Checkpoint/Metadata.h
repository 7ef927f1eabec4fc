// Prints and parses the JSON files of a checkpoint. Equal contents give equal
// bytes, so files can be compared by hash.

#pragma once

#include "dagplan/Runtime/Checkpoint/StoredCheckpoint.h"

namespace dagplan::checkpoint {

constexpr std::string_view manifestFile = "manifest.json";
constexpr std::string_view indexFile = "index.json";

std::string printManifest(const Manifest &manifest);
std::string printIndex(const Index &index);

/// These throw Damage that names `file`, or an `unknown_version` Error.
Manifest parseManifest(std::string_view text,
                       const std::filesystem::path &file);
Index parseIndex(std::string_view text, int64_t step,
                 const std::filesystem::path &file);

/// Returns what `read` returns, and turns its errors into Damage.
auto reportAsDamage(auto read) {
  try {
    return read();
  } catch (const std::runtime_error &error) {
    throw Damage(error.what());
  }
}

FileRecord recordOf(std::string_view bytes);
/// Throws Damage that names `file` unless the two are equal.
void expectRecord(const std::filesystem::path &file, const FileRecord &found,
                  const FileRecord &expected);

} // namespace dagplan::checkpoint
