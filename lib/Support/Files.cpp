// Whole-file input and output through stdio, whose errno names the cause.

#include "dagplan/Support/Files.h"

#include "dagplan/Support/Fail.h"

#include <cstdio>
#include <cstring>

#include <unistd.h>

namespace fs = std::filesystem;

namespace dagplan {
namespace {

using File = std::unique_ptr<FILE, int (*)(FILE *)>;

[[noreturn]] void failWithErrno(const fs::path &path, std::string_view action) {
  const char *cause = std::strerror(errno);
  fail(path.string(), ": cannot ", action, " it: ", cause);
}

} // namespace

void requireRegularFile(const fs::path &path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error))
    fail(path.string(),
         ": cannot read it: ", error ? error.message() : "it is not a file");
}

std::string readFile(const fs::path &path) {
  requireRegularFile(path);
  std::string bytes(fs::file_size(path), 0);
  readFileInto(path, bytes);
  return bytes;
}

void readFileInto(const fs::path &path, std::span<char> bytes) {
  requireRegularFile(path);
  if (fs::file_size(path) != bytes.size())
    fail(path.string(), ": it has ", fs::file_size(path), " bytes, expected ",
         bytes.size());
  File file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file ||
      std::fread(bytes.data(), 1, bytes.size(), file.get()) != bytes.size())
    failWithErrno(path, "read");
}

void writeFile(const fs::path &path, std::string_view bytes) {
  File file(std::fopen(path.c_str(), "wbe"), std::fclose);
  if (!file ||
      std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
      std::fclose(file.release()) != 0)
    failWithErrno(path, "write");
}

void syncToDisk(const fs::path &path) {
  File file(std::fopen(path.c_str(), "re"), std::fclose);
  // Some file systems have no such call for a folder.
  if (!file || (TEMP_FAILURE_RETRY(fsync(fileno(file.get()))) != 0 &&
                (errno != EINVAL || !fs::is_directory(path))))
    failWithErrno(path, "sync");
}

} // namespace dagplan
