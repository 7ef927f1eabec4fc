#include "ArrayFiles.h"

#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Npz.h"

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

std::vector<const format::Input *> neededInputs(const format::RankPlan &plan) {
  std::set<std::string_view> zeroed;
  for (const format::State &state : plan.states)
    if (state.startsZero)
      zeroed.insert(state.input);
  std::vector<const format::Input *> needed;
  for (const format::Input &input : plan.inputs)
    if (!zeroed.contains(input.name))
      needed.push_back(&input);
  return needed;
}

void readInput(runtime::Rank &rank, const format::Input &input,
               NpzReader &archive, const std::string &file, int64_t steps) {
  if (!archive.contains(input.name)) {
    const format::Buffer &buffer = rank.plan().buffers[input.buffer];
    fail(file, ": rank ", rank.plan().rank, ", input '", input.name, "' (",
         describeArray(buffer.dtype, buffer.shape), ") is missing");
  }
  Array array = archive.read(input.name);
  try {
    rank.setInput(input.name, array.view());
  } catch (const Error &error) {
    fail(file, ": ", error.what());
  }
  if (input.role == "stream" && array.shape[0] < steps)
    fail(file, ": stream '", input.name, "' has ", array.shape[0],
         " rows, too few for ", steps, " steps");
}

} // namespace

void readInputs(const runtime::Job &job, const fs::path &path, int64_t steps) {
  for (runtime::Rank *rank : job.ranks()) {
    std::vector<const format::Input *> needed = neededInputs(rank->plan());
    if (needed.empty())
      continue;
    if (path.empty())
      fail("rank ", rank->plan().rank, " needs the input '", needed[0]->name,
           "'; give it with --inputs");
    std::string file = fileOfRank(job, *rank, path);
    NpzReader archive(file);
    for (const format::Input *input : needed)
      readInput(*rank, *input, archive, file, steps);
  }
}

void checkOutputPath(const runtime::Job &job, const fs::path &path) {
  if (is_regular_file(path) && path.extension() != ".npz")
    fail(path.string(), ": it is neither a folder nor an .npz file, so it is "
                        "not replaced");
  for (const runtime::Rank *rank : job.ranks())
    StagedFile trial(fileOfRank(job, *rank, path));
}

void stageOutputs(const runtime::Job &job, const fs::path &path,
                  std::deque<StagedFile> &files) {
  for (const runtime::Rank *rank : job.ranks()) {
    std::map<std::string, ArrayView> arrays;
    for (const format::Output &output : rank->plan().outputs)
      arrays.emplace(output.name, rank->output(output.name));
    writeNpz(files.emplace_back(fileOfRank(job, *rank, path)).path(), arrays);
  }
}

} // namespace dagplan
