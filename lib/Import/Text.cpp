#include "Text.h"

#include "dagplan/Support/Fail.h"

#include "llvm/Support/ConvertUTF.h"

#include <cstring>
#include <zlib.h>

namespace dagplan::importer {
namespace {

/// zlib passes a file that is not compressed through unchanged.
std::string readInflated(const std::string &path) {
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"),
                                                  gzclose);
  if (!file)
    fail("cannot read it: ", std::strerror(errno));
  std::string bytes;
  std::vector<char> chunk(size_t{1} << 16);
  while (size_t size = gzfread(chunk.data(), 1, chunk.size(), file.get()))
    bytes.append(chunk.data(), size);
  int status = Z_OK;
  llvm::StringRef cause = gzerror(file.get(), &status);
  if (status != Z_OK)
    fail("cannot read it: ", cause.rsplit(": ").second);
  return bytes;
}

} // namespace

std::string readText(const std::string &path) {
  std::string text = readInflated(path);
  if (llvm::ArrayRef bytes(text.data(), text.size());
      llvm::hasUTF16ByteOrderMark(bytes)) {
    std::string converted;
    if (!llvm::convertUTF16ToUTF8String(bytes, converted))
      fail("it is not valid UTF-16");
    return converted;
  }
  if (llvm::StringRef mark = "\xEF\xBB\xBF"; text.starts_with(mark))
    text.erase(0, mark.size());
  return text;
}

} // namespace dagplan::importer
