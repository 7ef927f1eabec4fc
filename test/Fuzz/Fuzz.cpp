// The entry points that libFuzzer calls, and the scratch files of a target.

#include "Fuzz.h"

#include "dagplan/Support/Error.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/StagedOutput.h"

#include <algorithm>
#include <iostream>

namespace fs = std::filesystem;

namespace dagplan::fuzz {

bool succeeds(const std::function<void()> &action) {
  try {
    action();
    return true;
  } catch (const Error &error) {
    require(*error.what() != 0, "an error has a message");
    return false;
  }
}

void require(bool holds, std::string_view claim) {
  if (holds)
    return;
  std::cerr << "it is not true that " << claim << "\n";
  std::abort();
}

fs::path freshFolder(std::string_view name) {
  static TemporaryFolder scratch;
  fs::path folder = scratch.path() / name;
  fs::remove_all(folder);
  fs::create_directory(folder);
  return folder;
}

fs::path unpack(std::string_view input) {
  constexpr std::string_view mark = "\n=== ";
  fs::path folder = freshFolder("input");
  for (size_t at = input.find(mark); at != std::string_view::npos;) {
    input.remove_prefix(at + mark.size());
    at = input.find(mark);
    std::string_view file = input.substr(0, at);
    std::string name(file.substr(0, file.find('\n')));
    file.remove_prefix(std::min(name.size() + 1, file.size()));
    if (name.starts_with('/') || name.find("..") != std::string::npos)
      continue;
    std::error_code ignored;
    fs::create_directories((folder / name).parent_path(), ignored);
    succeeds([&] { writeFile(folder / name, file); });
  }
  return folder;
}

} // namespace dagplan::fuzz

// NOLINTBEGIN(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(char *data, size_t size, size_t room);

extern "C" size_t LLVMFuzzerCustomMutator(char *data, size_t size, size_t room,
                                          uint32_t seed) {
  if (seed % 8 == 0)
    return LLVMFuzzerMutate(data, size, room);
  return dagplan::fuzz::mutateToken({data, size}, seed).copy(data, room);
}

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  dagplan::fuzz::tryInput({data, size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
