// Writes a checkpoint's states at their full shape, as input files for a new
// run.

#include "OpenFile.h"
#include "StateBytes.h"

#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/Npy.h"
#include "dagplan/Support/StagedOutput.h"

namespace fs = std::filesystem;

namespace dagplan::checkpoint {

int64_t exportStates(const fs::path &path, const fs::path &target) {
  fs::path checkpoint = checkpointsAt(path).back();
  Manifest manifest = readManifest(checkpoint);
  StagedFolder staged(target, [](const fs::path &old) -> std::set<std::string> {
    fail(old.string(), ": it is not empty, so it is not replaced");
  });
  for (int64_t rank = 0; rank < std::ssize(manifest.indexes); ++rank) {
    fs::path folder = rankFolder(staged.path(), rank);
    makeFolder(folder);
    Index index = readIndex(checkpoint, manifest, rank);
    for (const auto &[name, rows] : index.rows)
      writeFile(rowsFile(staged.path(), rank, name),
                readSoundFile(rowsFile(checkpoint, rank, name), rows.file));
    for (const SavedState &saved : index.states) {
      const format::StateLayout &state = saved.state;
      OpenFile file = OpenFile::create(folder / npyName(state.input));
      file.write(npy::encodeHeader(state.dtype, state.shape));
      expandState(
          stateFile(checkpoint, rank, state), saved, manifest.step,
          [&](int64_t, std::span<const char> piece) { file.write(piece); });
      file.close();
    }
  }
  staged.publish();
  return manifest.step;
}

} // namespace dagplan::checkpoint
