// Moves arrays between NumPy's files and the ranks of a job.

#include "ArrayFiles.h"

#include "dagplan/Runtime/Checkpoint/StoredCheckpoint.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/Npy.h"
#include "dagplan/Support/Npz.h"
#include "dagplan/Support/Spelling.h"

#include <iostream>

namespace fs = std::filesystem;

namespace dagplan {
namespace {

fs::path fileOfRank(const runtime::Job &job, const runtime::Rank &rank,
                    const fs::path &path) {
  if (is_directory(path) || (path.extension() != ".npz" && !exists(path)))
    return path / concat("rank", rank.plan().rank, ".npz");
  if (job.worldSize() > 1)
    fail(path.string(), ": a plan of ", job.worldSize(),
         " ranks needs a folder of rank<r>.npz files, not one file");
  return path;
}

/// Finds one rank's inputs in loose files, or else in its archive.
class InputReader {
public:
  InputReader(const runtime::Job &job, runtime::Rank &rank,
              const fs::path &path)
      : job(job), rank(rank), path(path) {}

  void read(const format::Input &input, int64_t steps) {
    std::string file = looseFile(input.name);
    Array array = file.empty() ? fromArchive(input, file) : npy::load(file);
    try {
      rank.setInput(input.name, array.view());
    } catch (const Error &error) {
      fail(file, ": ", error.what());
    }
    if (input.role == "stream" && array.shape[0] < steps)
      fail(file, ": rank ", rank.plan().rank, ", stream '", input.name,
           "' has ", array.shape[0], " rows, too few for ", steps, " steps");
  }

  /// Returns the input's own .npy file, or "" if there is none.
  std::string looseFile(const std::string &name) const {
    fs::path file = checkpoint::rankFolder(path, rank.plan().rank) /
                    checkpoint::npyName(name);
    std::error_code ignored;
    return !path.empty() && exists(file, ignored) ? file.string() : "";
  }

  bool has(const std::string &name) {
    if (!looseFile(name).empty())
      return true;
    return !path.empty() && exists(fileOfRank(job, rank, path)) &&
           open().contains(name);
  }

private:
  NpzReader &open() {
    if (!archive)
      archive = std::make_unique<NpzReader>(fileOfRank(job, rank, path));
    return *archive;
  }

  Array fromArchive(const format::Input &input, std::string &file) {
    const format::RankPlan &plan = rank.plan();
    if (path.empty())
      fail("rank ", plan.rank, " needs the input '", input.name,
           "'; give it with --inputs");
    file = fileOfRank(job, rank, path);
    const format::Buffer &buffer = plan.buffers[input.buffer];
    if (!open().contains(input.name))
      fail(file, ": rank ", plan.rank, ", input '", input.name, "' (",
           describeArray(buffer.dtype, buffer.shape), ") is missing",
           Spelling(input.name, unusedArrays()).didYouMeanItBy());
    return archive->read(input.name);
  }

  std::vector<std::string> unusedArrays() const {
    std::set<std::string_view> used;
    for (const format::Input &input : rank.plan().inputs)
      used.insert(input.name);
    std::vector<std::string> names = archive->names();
    std::erase_if(names, [&](const auto &name) { return used.contains(name); });
    return names;
  }

  const runtime::Job &job;
  runtime::Rank &rank;
  const fs::path &path;
  std::unique_ptr<NpzReader> archive;
};

} // namespace

void readInputs(const runtime::Job &job, const fs::path &path, int64_t steps,
                bool needsStates) {
  for (runtime::Rank *rank : job.ranks()) {
    InputReader reader(job, *rank, path);
    std::set<std::string_view> skipped;
    for (const format::State &state : rank->plan().states) {
      if (state.startsZero || (!needsStates && !reader.has(state.input)))
        skipped.insert(state.input);
      if (state.startsZero && needsStates &&
          !reader.looseFile(state.input).empty())
        fail(
            reader.looseFile(state.input), ": state '", state.name,
            R"(' starts from zeros; give it "init": "input" to use this file)");
    }
    for (const format::Input &input : rank->plan().inputs)
      if (!skipped.contains(input.name))
        reader.read(input, steps);
  }
}

void checkOutputPath(const runtime::Job &job, const fs::path &path,
                     const fs::path &inputs,
                     std::span<const fs::path> graphFiles) {
  if (is_regular_file(path) && path.extension() != ".npz")
    fail(path.string(), ": it is neither a folder nor an .npz file, so it is "
                        "not replaced");
  for (const runtime::Rank *rank : job.ranks()) {
    StagedFile trial(fileOfRank(job, *rank, path));
    trial.refuseToReplace(graphFiles);
    int64_t number = rank->plan().rank;
    std::vector read{inputs, inputs / concat("rank", number, ".npz")};
    for (const format::Input &input : rank->plan().inputs)
      read.push_back(checkpoint::rankFolder(inputs, number) /
                     checkpoint::npyName(input.name));
    if (!inputs.empty())
      trial.refuseToReplace(read);
    std::set<std::string> names;
    for (const format::Output &output : rank->plan().outputs)
      names.insert(output.name);
    checkNpzNames(names);
  }
}

void stageOutputs(const runtime::Job &job, const fs::path &path,
                  std::deque<StagedFile> &files) {
  for (const runtime::Rank *rank : job.ranks()) {
    std::map<std::string, ArrayView> arrays;
    for (const format::Output &output : rank->plan().outputs)
      arrays.emplace(output.name, rank->output(output.name));
    writeNpz(files.emplace_back(fileOfRank(job, *rank, path)).path(), arrays);
    // Without this sync, a loss of power could leave an empty file in place of
    // the older one.
    syncToDisk(files.back().path());
  }
}

void publishOutputs(std::deque<StagedFile> &files) {
  std::set<fs::path> folders;
  for (StagedFile &file : files) {
    // Publishing creates the folders that are missing.
    fs::path folder = file.destination().parent_path();
    for (; !exists(folder); folder = folder.parent_path())
      folders.insert(folder);
    folders.insert(folder);
    file.publish();
  }
  // The outputs are in place by now, so a failed sync is only a warning.
  for (const fs::path &folder : folders) {
    try {
      syncToDisk(folder);
    } catch (const Error &error) {
      std::cerr << concat("warning: ", error.what(),
                          "; a loss of power may undo the outputs\n");
    }
  }
}

} // namespace dagplan
