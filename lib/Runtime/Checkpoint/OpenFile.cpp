// Wraps the system calls for files, with retries after signals and short
// transfers.

#include "OpenFile.h"

#include "dagplan/Support/Fail.h"

#include <utility>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace dagplan::checkpoint {

OpenFile::OpenFile(fs::path file, int flags, std::string_view action)
    : path(std::move(file)),
      descriptor(
          TEMP_FAILURE_RETRY(::open(path.c_str(), flags | O_CLOEXEC, 0666))) {
  if (descriptor < 0)
    failWithErrno(action);
}

OpenFile OpenFile::create(const fs::path &path) {
  return {path, O_WRONLY | O_CREAT | O_EXCL, "create"};
}

OpenFile OpenFile::open(const fs::path &path) {
  return {path, O_RDONLY, "open"};
}

OpenFile::OpenFile(OpenFile &&other) noexcept
    : path(std::move(other.path)),
      descriptor(std::exchange(other.descriptor, -1)), written(other.written),
      handedToDisk(other.handedToDisk),
      locked(std::exchange(other.locked, false)) {}

OpenFile::~OpenFile() {
  // Closing alone would leave the lock with any child that was forked
  // meanwhile.
  if (locked)
    flock(descriptor, LOCK_UN);
  if (descriptor >= 0)
    ::close(descriptor);
}

void OpenFile::failWithErrno(std::string_view action) const {
  std::string cause = std::generic_category().message(errno);
  fail(path.string(), ": cannot ", action, " it: ", cause);
}

void OpenFile::seek(int64_t offset) {
  if (lseek(descriptor, offset, SEEK_SET) < 0)
    failWithErrno("read");
}

void OpenFile::read(std::span<char> bytes) {
  while (!bytes.empty()) {
    ssize_t done =
        TEMP_FAILURE_RETRY(::read(descriptor, bytes.data(), bytes.size()));
    if (done < 0)
      failWithErrno("read");
    if (done == 0)
      fail(path.string(), ": it is cut short");
    bytes = bytes.subspan(done);
  }
}

void OpenFile::write(std::span<const char> bytes) {
  constexpr int64_t writebackBytes = 4 << 20;
  while (!bytes.empty()) {
    ssize_t done =
        TEMP_FAILURE_RETRY(::write(descriptor, bytes.data(), bytes.size()));
    if (done < 0)
      failWithErrno("write");
    bytes = bytes.subspan(done);
    written += done;
  }
  if (written - handedToDisk < writebackBytes)
    return;
  // This is only a hint. It does not wait, and leaves any error for `sync` to
  // find.
  sync_file_range(descriptor, handedToDisk, writebackBytes,
                  SYNC_FILE_RANGE_WRITE);
  handedToDisk += writebackBytes;
}

void OpenFile::sync() {
  if (TEMP_FAILURE_RETRY(fsync(descriptor)) != 0)
    failWithErrno("sync");
}

void OpenFile::close() {
  if (::close(std::exchange(descriptor, -1)) != 0)
    failWithErrno("close");
}

bool OpenFile::tryLock() {
  locked = flock(descriptor, LOCK_EX | LOCK_NB) == 0;
  return locked || errno != EWOULDBLOCK;
}

void writeDurably(const fs::path &path, std::string_view bytes) {
  OpenFile file = OpenFile::create(path);
  file.write(bytes);
  file.sync();
  file.close();
}

void makeFolder(const fs::path &path) {
  std::error_code error;
  create_directory(path, error);
  if (error)
    fail(path.string(), ": cannot create it: ", error.message());
}

void moveEntry(const fs::path &from, const fs::path &to) {
  std::error_code error;
  rename(from, to, error);
  if (error)
    fail(from.string(), ": cannot rename it to ", to.filename().string(), ": ",
         error.message());
}

} // namespace dagplan::checkpoint
