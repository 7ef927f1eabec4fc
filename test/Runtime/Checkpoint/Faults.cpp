// A library to preload, which logs the calls that change files and makes one of
// them go wrong.
//
//   FAULT_FOLDER  only paths below this one count
//   FAULT_LOG     a file that gets "call path" for each call
//   FAULT_MATCH   only calls whose line contains this are numbered
//   FAULT_AT      the number of the call to hit, from 0; "3+" is all from 3 on
//   FAULT_KIND    "kill", "hang" or "usr1" before the call, or an errno in its
//   place FAULT_RANK    only the process of this MPI rank is hit

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string>

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace {

std::string setting(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

std::string pathOf(int descriptor) {
  std::string path(4096, 0);
  std::string link = "/proc/self/fd/" + std::to_string(descriptor);
  ssize_t size = readlink(link.c_str(), path.data(), path.size());
  return path.substr(0, size < 0 ? 0 : size);
}

void log(const std::string &line) {
  auto file = syscall(SYS_openat, AT_FDCWD, setting("FAULT_LOG").c_str(),
                      O_WRONLY | O_CREAT | O_APPEND, 0666);
  if (file < 0)
    return;
  syscall(SYS_write, file, line.data(), line.size());
  syscall(SYS_close, file);
}

/// Returns whether the call must fail, and sets errno if so.
bool hits(const std::string &call, const std::string &path) {
  static std::atomic<long> calls = 0;
  std::string folder = setting("FAULT_FOLDER");
  // A run does without its lock file if it cannot make one.
  if (folder.empty() || !path.starts_with(folder) || path.ends_with("/.lock"))
    return false;
  std::string line = call + " ." + path.substr(folder.size()) + "\n";
  log(line);
  std::string at = setting("FAULT_AT"), rank = setting("FAULT_RANK");
  if (at.empty() || line.find(setting("FAULT_MATCH")) == std::string::npos ||
      rank != setting("OMPI_COMM_WORLD_RANK") + setting("PMI_RANK"))
    return false;
  long number = calls++;
  if (at.ends_with('+') ? number < std::stol(at) : number != std::stol(at))
    return false;
  std::string kind = setting("FAULT_KIND");
  while (kind == "hang")
    pause();
  if (kind == "kill" || kind == "usr1") {
    raise(kind == "kill" ? SIGKILL : SIGUSR1);
    return false;
  }
  errno = std::stoi(kind);
  return true;
}

template <typename Result = int, typename... Args>
Result pass(const char *call, const std::string &path, Args... args) {
  if (hits(call, path))
    return -1;
  return reinterpret_cast<Result (*)(Args...)>(dlsym(RTLD_NEXT, call))(args...);
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

int open(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  int mode = va_arg(rest, int);
  va_end(rest);
  return pass("open", flags & O_CREAT ? path : "", path, flags, mode);
}

ssize_t write(int file, const void *bytes, size_t size) {
  return pass<ssize_t>("write", pathOf(file), file, bytes, size);
}

/// The real fsync is skipped. No test cuts the power, and hundreds of calls
/// would take minutes.
int fsync(int file) { return hits("fsync", pathOf(file)) ? -1 : 0; }

int close(int file) {
  bool writes = (fcntl(file, F_GETFL) & O_ACCMODE) == O_WRONLY;
  return pass("close", writes ? pathOf(file) : "", file);
}

int mkdir(const char *path, mode_t mode) {
  return pass("mkdir", path, path, mode);
}

int rename(const char *from, const char *to) {
  return pass("rename", from, from, to);
}

int remove(const char *path) { return pass("remove", path, path); }

int unlinkat(int folder, const char *name, int flags) {
  return pass("unlinkat", name[0] == '/' ? name : pathOf(folder) + "/" + name,
              folder, name, flags);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
