// Takes a lock file, and tries again if its last holder has just removed it.

#include "dagplan/Support/FileLock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace dagplan {

FileLock::FileLock(std::filesystem::path file, IfHeld ifHeld)
    : path(std::move(file)) {
  int operation = ifHeld == IfHeld::Wait ? LOCK_EX : LOCK_EX | LOCK_NB;
  while (true) {
    // NFS grants an exclusive lock only on a file that is open for writing.
    descriptor =
        open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor < 0)
      return;
    if (TEMP_FAILURE_RETRY(flock(descriptor, operation)) != 0) {
      heldByAnother = errno == EWOULDBLOCK;
      return;
    }
    if (isInPlace())
      return;
    close(descriptor);
  }
}

/// The last holder may have removed the file after it was opened here.
bool FileLock::isInPlace() const {
  struct stat named{}, opened{};
  if (stat(path.c_str(), &named) != 0)
    return errno != ENOENT;
  return fstat(descriptor, &opened) == 0 && opened.st_ino == named.st_ino;
}

FileLock::~FileLock() {
  if (descriptor < 0)
    return;
  if (!heldByAnother)
    unlink(path.c_str());
  // Closing would leave the lock to any child that was forked meanwhile.
  flock(descriptor, LOCK_UN);
  close(descriptor);
}

} // namespace dagplan
