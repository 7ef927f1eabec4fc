#pragma once

#include "dagplan/Format/Checkpoint.h"
#include "dagplan/Support/Error.h"

#include <filesystem>
#include <functional>
#include <map>

/// Checkpoints on disk. Reading them needs no plan, MPI or GPU.
namespace dagplan::checkpoint {

constexpr int64_t formatVersion = 1;

/// A file of a checkpoint is missing, or is not what was written.
class Damage : public Error {
public:
  using Error::Error;
};

struct FileRecord {
  int64_t bytes = 0;
  std::string xxh3;

  bool operator==(const FileRecord &) const = default;
};

/// manifest.json, which commits a checkpoint.
struct Manifest {
  int64_t step = 0, every = 0;
  std::string schema, graphHash, planHash, release;
  /// What the contracts of the plan that wrote it asked for.
  bool whole = false, sameSplit = false;
  /// One for each rank.
  std::vector<FileRecord> indexes;
};

struct SavedState {
  /// Only its name, input, dtype, shape and contents are kept, and of a prefix
  /// how it grows.
  format::StateLayout state;
  FileRecord file;
};

/// An input that must not change.
struct GuardedInput {
  /// The role is "fixed" or "stream".
  std::string name, role;
  /// Of a stream, with its leading axis.
  DType dtype = DType::Bool;
  std::vector<int64_t> shape;
  /// Of all its bytes, and of the rows that a stream has supplied.
  std::string xxh3, usedXxh3;
};

/// By a state's name, the hash of the value that its run began with, or
/// "zeros". A checkpoint need not have them.
using FirstValues = std::map<std::string, std::string>;

/// index.json, which describes one rank's folder.
struct Index {
  int64_t rank = 0;
  std::vector<SavedState> states;
  std::vector<GuardedInput> inputs;
  FirstValues firstValues;
};

/// `name` as a file name, with %XX for each byte that may not be safe there.
std::string npyName(std::string_view name);
std::filesystem::path rankFolder(const std::filesystem::path &checkpoint,
                                 int64_t rank);
std::filesystem::path stateFile(const std::filesystem::path &checkpoint,
                                int64_t rank, const format::StateLayout &state);

/// The `step-<B>` entries of a folder, by B.
std::map<int64_t, std::filesystem::path>
listCheckpoints(const std::filesystem::path &folder);
/// Those of a folder of checkpoints, oldest first, or else `path` itself.
std::vector<std::filesystem::path>
checkpointsAt(const std::filesystem::path &path);

/// These throw Damage, or an `unknown_version` Error.
Manifest readManifest(const std::filesystem::path &checkpoint);
Index readIndex(const std::filesystem::path &checkpoint,
                const Manifest &manifest, int64_t rank);

/// A message for each state whose file is damaged.
std::vector<std::string> verifyStates(const std::filesystem::path &checkpoint,
                                      const Index &index);

/// The manifests and indexes of `checkpointsAt(path)` as one JSON object, in
/// which a checkpoint that cannot be read has an `error`.
std::string inspectCheckpoints(const std::filesystem::path &path);

/// Checks every hash of `checkpointsAt(path)`, and calls `onSound` for each
/// that passes. Then it throws a `corrupt` Error with all damaged files.
void verifyCheckpoints(
    const std::filesystem::path &path,
    const std::function<void(const std::filesystem::path &)> &onSound);

/// Writes each state whole, as `rank<r>/<its input>.npy` in the new or empty
/// folder `target`. Returns the step of the checkpoint, the newest at `path`.
int64_t exportStates(const std::filesystem::path &path,
                     const std::filesystem::path &target);

} // namespace dagplan::checkpoint
