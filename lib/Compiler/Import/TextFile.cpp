// Reads through zlib, which passes uncompressed files on unchanged.

#include "TextFile.h"

#include "dagplan/Support/Fail.h"

#include "llvm/ADT/StringRef.h"

#include <cstring>
#include <filesystem>
#include <memory>
#include <vector>
#include <zlib.h>

namespace dagplan::importer {
namespace {

constexpr size_t maxTextBytes = size_t{1} << 30;

void checkLength(size_t bytes) {
  if (bytes > maxTextBytes)
    fail("it holds more than ", maxTextBytes >> 30,
         " GiB, the limit for a graph file; keep large constants in an .npz");
}

/// Returns the length of the text, and keeps it only if that is at most `room`.
size_t readUpTo(const std::string &path, size_t room, std::string &text) {
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"),
                                                  gzclose);
  if (!file)
    fail("cannot read it: ", std::strerror(errno));
  size_t length = 0;
  std::vector<char> chunk(size_t{1} << 16);
  while (size_t size = gzfread(chunk.data(), 1, chunk.size(), file.get())) {
    checkLength(length += size);
    if (length <= room)
      text.append(chunk.data(), size);
  }
  int status = Z_OK;
  llvm::StringRef cause = gzerror(file.get(), &status);
  if (status != Z_OK)
    fail("cannot read it: ", cause.rsplit(": ").second);
  return length;
}

} // namespace

std::string readText(const std::string &path) {
  std::error_code error;
  size_t stored = std::filesystem::file_size(path, error);
  if (error)
    fail("cannot read it: ", error.message());
  checkLength(stored);
  // A file that expands beyond this is measured first and then read again, so
  // that refusing it takes little memory.
  size_t room = std::max(stored, size_t{64} << 20);
  std::string text;
  text.reserve(stored);
  if (size_t length = readUpTo(path, room, text); length > room) {
    text.clear();
    text.reserve(length);
    readUpTo(path, maxTextBytes, text);
  }
  return text;
}

} // namespace dagplan::importer
