// Fuzzes resuming. The input is a checkpoint's folder. It is read as it is, and
// then with its hashes made right, and each plan in the folder `resuming` tries
// to resume from it.

#include "Fuzz.h"
#include "Zeros.h"

#include "Runtime/Checkpoint/Metadata.h"
#include "dagplan/Runtime/Checkpoint/Checkpointer.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/Hash.h"

namespace fs = std::filesystem;
using namespace dagplan::checkpoint;

namespace dagplan::fuzz {
namespace {

constexpr int64_t steps = 4, maxExportedBytes = 1 << 20;

/// Returns the bytes of all states, whole.
double mendHashes(const fs::path &folder) {
  fs::path path = folder / manifestFile;
  std::string body = readFile(path);
  body = body.substr(0, body.rfind(",\n \"xxh3\""));
  Manifest manifest = parseManifest(
      concat(body, ",\n \"xxh3\": \"", toHex(hashBytes(body)), "\"\n}\n"),
      path);
  double bytes = 0;
  for (int64_t rank = 0; rank < std::ssize(manifest.indexes); ++rank) {
    fs::path file = rankFolder(folder, rank) / indexFile;
    Index index = parseIndex(readFile(file), manifest.step, file);
    for (auto &[state, record] : index.states) {
      record.xxh3 = toHex(hashFile(stateFile(folder, rank, state)));
      bytes += double(checkedBytes(state.dtype, state.shape).value_or(0));
    }
    std::string text = printIndex(index);
    writeFile(file, text);
    manifest.indexes[rank] = recordOf(text);
  }
  writeFile(path, printManifest(manifest));
  return bytes;
}

void resume(const fs::path &plan, const fs::path &checkpoint) {
  runtime::Job job(plan, {.threads = 1});
  Checkpointer run(job, nullptr, {.steps = steps, .resumeFrom = checkpoint});
  giveZeros(job, steps);
  run.start();
  require(job.stepsDone() > 0 && job.stepsDone() < steps,
          "a run resumes between its first step and its last");
  job.step();
}

} // namespace

void tryInput(std::string_view input) {
  fs::path folder = unpack(input);
  succeeds([&] { inspectCheckpoints(folder); });
  succeeds([&] {
    double bytes = mendHashes(folder);
    inspectCheckpoints(folder);
    verifyCheckpoints(folder, [](const fs::path &) {});
    if (bytes <= maxExportedBytes)
      succeeds([&] { exportStates(folder, freshFolder("export")); });
    for (const fs::directory_entry &plan : fs::directory_iterator("resuming"))
      succeeds([&] { resume(plan, folder); });
  });
}

} // namespace dagplan::fuzz
