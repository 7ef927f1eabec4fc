#include "Text.h"

#include "dagplan/Support/Fail.h"

#include "llvm/ADT/StringRef.h"

#include <cstring>
#include <memory>
#include <vector>
#include <zlib.h>

namespace dagplan::importer {

std::string readText(const std::string &path) {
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

} // namespace dagplan::importer
