#pragma once

#include "RankRecord.h"

#include <filesystem>

/// Ranks' last words: lines that a host's processes append to one file, because
/// the job may be killed before the host's status is next published.
namespace dagplan::status {

/// While any impl has the file open, it is locked.
class NoteFile {
public:
  explicit NoteFile(const std::filesystem::path &path);
  NoteFile(const NoteFile &) = delete;
  NoteFile &operator=(const NoteFile &) = delete;
  ~NoteFile();

  /// Some network file systems have no locks.
  bool isLocked() const { return locked; }
  /// One `write`, which is safe in a signal handler.
  void append(const RankSample &sample) const;

private:
  int descriptor;
  bool locked;
};

/// Whether all who locked the file are known to be gone.
bool areWritersGone(const std::filesystem::path &path);

/// In the order written. A last line that was cut short is passed over.
std::vector<RankSample> readNotes(const std::filesystem::path &path,
                                  int64_t ranks);

} // namespace dagplan::status
