// Declares file operations for data that must survive a loss of power. Each
// failure is an Error that names the file and the cause.

#pragma once

#include <filesystem>
#include <span>

namespace dagplan::checkpoint {

/// Owns a file descriptor.
class OpenFile {
public:
  /// Fails if the file exists.
  static OpenFile create(const std::filesystem::path &path);
  /// Opens a file or a folder for reading.
  static OpenFile open(const std::filesystem::path &path);

  OpenFile(OpenFile &&other) noexcept;
  ~OpenFile();

  /// The next read starts `offset` bytes into the file.
  void seek(int64_t offset);
  /// Fails unless the file has enough bytes left to fill `bytes`.
  void read(std::span<char> bytes);
  /// Also starts writing back to the disk, so that `sync` has little left to
  /// do.
  void write(std::span<const char> bytes);
  /// Makes a file's bytes survive a loss of power.
  void sync();
  /// Throws the write errors that some file systems report only on closing.
  void close();
  /// Holds a lock until this object is destroyed. It returns false only if
  /// someone else has the lock, and true where locks are not supported.
  bool tryLock();

private:
  OpenFile(std::filesystem::path path, int flags, std::string_view action);
  [[noreturn]] void failWithErrno(std::string_view action) const;

  std::filesystem::path path;
  int descriptor;
  int64_t written = 0, handedToDisk = 0;
  bool locked = false;
};

void writeDurably(const std::filesystem::path &path, std::string_view bytes);
/// The folder may exist already.
void makeFolder(const std::filesystem::path &path);
void moveEntry(const std::filesystem::path &from,
               const std::filesystem::path &to);

} // namespace dagplan::checkpoint
