// Reads and writes the entries of an .npz archive through libzip.

#include "dagplan/Support/Npz.h"

#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/Json.h"
#include "dagplan/Support/Npy.h"
#include "dagplan/Support/ResourceLimits.h"
#include "dagplan/Support/Spelling.h"

#include <zip.h>

#include <algorithm>
#include <array>
#include <deque>

namespace dagplan {
namespace {

using Archive = std::unique_ptr<zip, void (*)(zip *)>;

constexpr std::string_view suffix = ".npy";
/// Deflate cannot shrink anything by more than this factor.
constexpr uint64_t maxDeflateRatio = 1032;

Archive openArchive(const std::string &path, int flags) {
  int code = 0;
  Archive archive(zip_open(path.c_str(), flags, &code), zip_discard);
  if (archive)
    return archive;
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  std::string cause = zip_error_strerror(&error);
  zip_error_fini(&error);
  fail(path, ": cannot open it as an .npz file: ", cause);
}

/// Reads the bytes of one entry in order.
class EntryStream {
public:
  EntryStream(zip *archive, uint64_t index)
      : file(zip_fopen_index(archive, index, 0), zip_fclose) {
    if (!file)
      fail("cannot read it: ", zip_strerror(archive));
  }

  void read(void *to, uint64_t size) {
    for (uint64_t done = 0; done < size;) {
      int64_t got = readSome(static_cast<char *>(to) + done, size - done);
      if (got == 0)
        fail("it is cut short");
      done += got;
    }
    position += size;
  }

  /// libzip compares the checksum only when a read meets the end.
  void expectEnd() {
    char byte = 0;
    if (readSome(&byte, 1) != 0)
      fail("it is longer than its header says");
  }

  uint64_t bytesRead() const { return position; }

private:
  int64_t readSome(char *to, uint64_t size) {
    int64_t got = zip_fread(file.get(), to, std::min<uint64_t>(size, 1 << 30));
    if (got < 0)
      fail("it is damaged: ", zip_file_strerror(file.get()));
    return got;
  }

  std::unique_ptr<zip_file, int (*)(zip_file *)> file;
  uint64_t position = 0;
};

} // namespace

NpzReader::NpzReader(std::string file)
    : path(std::move(file)), archive(nullptr, zip_discard) {
  requireRegularFile(path);
  archive = openArchive(path, ZIP_RDONLY);
  for (int64_t k = 0; k < zip_get_num_entries(archive.get(), 0); ++k) {
    const char *entry = zip_get_name(archive.get(), k, ZIP_FL_ENC_RAW);
    std::string_view name = entry ? entry : "";
    if (name.ends_with(suffix))
      name.remove_suffix(suffix.size());
    if (!entries.emplace(name, k).second)
      fail(path, ": it has two arrays named '", name, "'");
  }
}

std::vector<std::string> NpzReader::names() const {
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const auto &entry : entries)
    names.push_back(entry.first);
  return names;
}

Array NpzReader::read(const std::string &name) {
  if (!contains(name))
    fail(path, ": it has no array '", name, "'", didYouMean(name, names()));
  try {
    return readEntry(entries.at(name));
  } catch (const Error &error) {
    fail(path, ": array '", name, "': ", error.what());
  } catch (const std::bad_alloc &) {
    fail(path, ": array '", name, "': it does not fit in memory");
  }
}

Array NpzReader::readEntry(uint64_t index) {
  EntryStream stream(archive.get(), index);
  npy::Header header =
      npy::readHeader([&](void *to, size_t size) { stream.read(to, size); });
  std::optional<int64_t> size = checkedBytes(header.dtype, header.shape);
  zip_stat_t status;
  if (zip_stat_index(archive.get(), index, 0, &status) != 0)
    fail("cannot read it: ", zip_strerror(archive.get()));
  // A damaged size must not become an allocation.
  if (!size || *size + stream.bytesRead() != status.size ||
      status.size / maxDeflateRatio > std::filesystem::file_size(path))
    fail("its header says ", describeArray(header.dtype, header.shape),
         ", which does not match the size of its data");
  requireMemory(*size, "its elements");
  std::vector<char> bytes(*size);
  stream.read(bytes.data(), bytes.size());
  stream.expectEnd();
  return npy::decode(header, std::move(bytes));
}

void checkNpzNames(const std::set<std::string> &names) {
  auto isRefused = [](unsigned char c) {
    return c < ' ' && c != '\t' && c != '\n' && c != '\r';
  };
  for (const std::string &name : names) {
    auto refuse = [&](std::string_view reason) {
      fail("an .npz file cannot hold an array named ",
           toJson(name.substr(0, 200)), ": ", reason);
    };
    if (std::ranges::any_of(name, isRefused) ||
        name.size() + suffix.size() > UINT16_MAX)
      refuse("the name has a control character, or is too long");
    if (names.contains(concat(name, suffix)))
      refuse("NumPy would also give it for the one whose name adds \".npy\"");
  }
}

void writeNpz(const std::string &path,
              const std::map<std::string, ArrayView> &arrays) {
  // libzip would write nothing; an empty archive is its end record alone.
  if (arrays.empty())
    return writeFile(path, "PK\5\6" + std::string(18, 0));

  Archive archive = openArchive(path, ZIP_CREATE | ZIP_TRUNCATE);
  auto check = [&](bool succeeded) {
    if (!succeeded)
      fail(path, ": cannot write it: ", zip_strerror(archive.get()));
  };
  auto fragment = [](std::span<const char> bytes) {
    return zip_buffer_fragment_t{
        reinterpret_cast<uint8_t *>(const_cast<char *>(bytes.data())),
        bytes.size()};
  };
  // libzip reads the sources when the archive is closed.
  std::deque<std::string> headers;
  for (const auto &[name, array] : arrays) {
    headers.push_back(npy::encodeHeader(array.dtype, array.shape));
    std::array parts{fragment(headers.back()), fragment(array.bytes)};
    zip_source_t *source = zip_source_buffer_fragment(
        archive.get(), parts.data(), array.bytes.empty() ? 1 : 2, 0);
    check(source != nullptr);
    int64_t index = zip_file_add(archive.get(), concat(name, suffix).c_str(),
                                 source, ZIP_FL_ENC_UTF_8);
    if (index < 0)
      zip_source_free(source);
    check(index >= 0);
    constexpr uint16_t firstOfJanuary1980 = 1 << 5 | 1;
    check(!zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0));
    check(
        !zip_file_set_dostime(archive.get(), index, 0, firstOfJanuary1980, 0));
  }
  check(!zip_close(archive.get()));
  std::ignore = archive.release();
}

} // namespace dagplan
