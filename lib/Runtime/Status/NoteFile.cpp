// Writes and parses notes as tab-separated lines.

#include "NoteFile.h"

#include "dagplan/Support/Fail.h"

#include <charconv>
#include <csignal>
#include <cstring>
#include <fstream>
#include <sstream>

#include <fcntl.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace dagplan::status {
namespace {

std::optional<RankSample> parseNote(const std::string &line, int64_t ranks) {
  std::istringstream fields(line);
  RankSample note;
  unsigned phase = 0, activity = 0;
  std::string what, reason, doing;
  fields >> note.rank >> phase >> note.location.step >> activity >>
      note.location.peerOffset >> note.idleMilliseconds >>
      note.timeoutMicroseconds >> note.signal;
  std::getline(fields.ignore(), what, '\t');
  if (!fields.good() || note.rank < 0 || note.rank >= ranks ||
      note.location.step < -1 ||
      phase > static_cast<unsigned>(Phase::TimedOut) ||
      activity > static_cast<unsigned>(Activity::Turn) ||
      std::abs(int64_t{note.location.peerOffset}) > ranks || note.signal < 0 ||
      note.signal >= NSIG)
    return std::nullopt;
  std::getline(fields, reason, '\t');
  std::getline(fields, doing);
  note.phase = static_cast<Phase>(phase);
  note.location.activity = static_cast<Activity>(activity);
  note.location.what.assign(what);
  note.reason.assign(reason);
  note.doing.assign(doing);
  return note;
}

} // namespace

NoteFile::NoteFile(const fs::path &path)
    : descriptor(
          open(path.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666)) {
  if (descriptor < 0) {
    const char *cause = std::strerror(errno);
    fail(path.string(), ": cannot write it: ", cause);
  }
  struct flock lock{.l_type = F_RDLCK};
  locked = fcntl(descriptor, F_OFD_SETLK, &lock) == 0;
}

NoteFile::~NoteFile() { close(descriptor); }

void NoteFile::append(const RankSample &sample) const {
  std::array<char, sizeof(RankSample) + 256> line{};
  char *end = line.data();
  const PackedLocation &location = sample.location;
  for (int64_t number : std::initializer_list<int64_t>{
           sample.rank, static_cast<int>(sample.phase), location.step,
           static_cast<int>(location.activity), location.peerOffset,
           sample.idleMilliseconds, sample.timeoutMicroseconds,
           sample.signal}) {
    end = std::to_chars(end, line.end(), number).ptr;
    *end++ = '\t';
  }
  end = std::ranges::copy(location.what.view(), end).out;
  *end++ = '\t';
  end = std::ranges::copy(sample.reason.view(), end).out;
  *end++ = '\t';
  end = std::ranges::copy(sample.doing.view(), end).out;
  *end++ = '\n';
  std::ignore = write(descriptor, line.data(), end - line.data());
}

bool areWritersGone(const fs::path &path) {
  int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0)
    return false;
  struct flock lock{.l_type = F_WRLCK};
  bool isFree =
      fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_UNLCK;
  close(descriptor);
  return isFree;
}

std::vector<RankSample> readNotes(const fs::path &path, int64_t ranks) {
  std::vector<RankSample> notes;
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored))
    return notes;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line).good();) {
    std::optional<RankSample> note = parseNote(line, ranks);
    if (!note)
      fail(path.string(), ": line ", notes.size() + 1, " is damaged");
    notes.push_back(*note);
  }
  return notes;
}

} // namespace dagplan::status
