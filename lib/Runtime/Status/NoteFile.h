// Declares the file to which a host's processes append a line, called a note,
// when a rank ends. The job may be killed before the host's status is next
// published.

#pragma once

#include "RankRecord.h"

#include <filesystem>

namespace dagplan::status {

/// The file is locked for as long as any process has it open.
class NoteFile {
public:
  explicit NoteFile(const std::filesystem::path &path);
  NoteFile(const NoteFile &) = delete;
  NoteFile &operator=(const NoteFile &) = delete;
  ~NoteFile();

  /// Some network file systems have no locks.
  bool isLocked() const { return locked; }
  /// Makes a single `write`, and is safe in a signal handler.
  void append(const RankSample &sample) const;

private:
  int descriptor;
  bool locked;
};

/// Returns whether all processes that locked the file are known to be gone.
bool areWritersGone(const std::filesystem::path &path);

/// Returns the notes in the order written. A last line that was cut short is
/// ignored.
std::vector<RankSample> readNotes(const std::filesystem::path &path,
                                  int64_t ranks);

} // namespace dagplan::status
