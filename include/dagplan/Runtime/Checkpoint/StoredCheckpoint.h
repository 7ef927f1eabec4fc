// Describes checkpoints on disk, and reads, verifies and exports them. None of
// this needs a plan, MPI or a GPU.

#pragma once

#include "dagplan/Format/Checkpoint.h"
#include "dagplan/Support/Error.h"

#include <filesystem>
#include <functional>
#include <map>

namespace dagplan::checkpoint {

/// Version 1 has no global rows, and no arrays that are the same on all ranks.
constexpr int64_t formatVersion = 2;

/// This is thrown when a file of a checkpoint is missing or is not what was
/// written.
class Damage : public Error {
public:
  using Error::Error;
};

struct FileRecord {
  int64_t bytes = 0;
  std::string xxh3;

  bool operator==(const FileRecord &) const = default;
};

/// Holds the contents of manifest.json, which is written last and makes a
/// checkpoint valid.
struct Manifest {
  int64_t version = formatVersion, step = 0, every = 0;
  std::string schema, graphHash, planHash, release;
  /// These say what the contracts of the plan that wrote it asked for.
  bool whole = false, sameSplit = false;
  /// Each rank's index.json has a record here.
  std::vector<FileRecord> indexes;
};

struct SavedState {
  /// Only the name, input, dtype, shape, contents and distribution are
  /// stored, and for a prefix how it grows.
  format::StateLayout state;
  FileRecord file;
};

/// Records an input that must be the same when the run resumes.
struct GuardedInput {
  /// The role is "fixed" or "stream".
  std::string name, role;
  /// The shape of a stream includes its leading axis.
  DType dtype = DType::Bool;
  std::vector<int64_t> shape;
  /// The first hash covers all bytes, and the second the rows of a stream that
  /// steps have read.
  std::string xxh3, usedXxh3;
  std::optional<format::Distribution> distribution;
  /// An input with global rows has row sums of the same two ranges of bytes.
  /// Added up over all ranks, a row sum is a hash that no partition changes.
  std::string rowSum, usedRowSum;
};

/// Describes the values that a run began with, by the names of their states. A
/// checkpoint need not have these.
struct FirstValues {
  /// Each is the hash of this rank's value, or "zeros".
  std::map<std::string, std::string> hashes;
  /// A state with global rows has a row sum, as a guarded input does.
  std::map<std::string, std::string> rowSums;
};

/// Records the file that holds the global numbers of `count` rows.
struct SavedRows {
  int64_t count = 0;
  FileRecord file;
};

/// Holds the contents of index.json, which describes one rank's folder.
struct Index {
  int64_t rank = 0;
  std::vector<SavedState> states;
  std::vector<GuardedInput> inputs;
  FirstValues firstValues;
  /// The distributions refer to these by name.
  std::map<std::string, SavedRows> rows;
  /// An index with rows has a file that holds the hash of each block of them.
  FileRecord blocks;
};

/// Turns `name` into a file name, with %XX for each byte that may not be safe.
std::string npyName(std::string_view name);
std::filesystem::path rankFolder(const std::filesystem::path &checkpoint,
                                 int64_t rank);
std::filesystem::path stateFile(const std::filesystem::path &checkpoint,
                                int64_t rank, const format::StateLayout &state);
std::filesystem::path rowsFile(const std::filesystem::path &checkpoint,
                               int64_t rank, std::string_view name);
std::filesystem::path blocksFile(const std::filesystem::path &checkpoint,
                                 int64_t rank);

/// Returns the `step-<B>` entries of a folder, keyed by B.
std::map<int64_t, std::filesystem::path>
listCheckpoints(const std::filesystem::path &folder);
/// Returns the checkpoints in the folder `path`, oldest first, or `path` itself
/// if it is a checkpoint.
std::vector<std::filesystem::path>
checkpointsAt(const std::filesystem::path &path);

/// These throw Damage unless the file is the one that `expected` records.
void verifyFile(const std::filesystem::path &file, const FileRecord &expected);
std::string readSoundFile(const std::filesystem::path &file,
                          const FileRecord &expected);

/// These throw Damage, or an `unknown_version` Error.
Manifest readManifest(const std::filesystem::path &checkpoint);
Index readIndex(const std::filesystem::path &checkpoint,
                const Manifest &manifest, int64_t rank);

/// Returns a message for each file of the index that is damaged.
std::vector<std::string> verifyFiles(const std::filesystem::path &checkpoint,
                                     const Index &index);

/// Prints the manifests and indexes of `checkpointsAt(path)` as one JSON
/// object. A checkpoint that cannot be read gets the field `error`.
std::string inspectCheckpoints(const std::filesystem::path &path);

/// Checks every hash of `checkpointsAt(path)`, and calls `onSound` for each
/// checkpoint that passes. If any fails, it then throws a `corrupt` Error that
/// names all damaged files.
void verifyCheckpoints(
    const std::filesystem::path &path,
    const std::function<void(const std::filesystem::path &)> &onSound);

/// Writes each state whole, as `rank<r>/<its input>.npy` in the new or empty
/// folder `target`, beside the numbers of its rows. Returns the step of the
/// checkpoint, the newest at `path`.
int64_t exportStates(const std::filesystem::path &path,
                     const std::filesystem::path &target);

} // namespace dagplan::checkpoint
