#pragma once

#include <filesystem>
#include <span>

namespace dagplan::checkpoint {

/// A descriptor. Each fault is an Error that names the file and the cause.
class OpenFile {
public:
  /// Never replaces a file.
  static OpenFile create(const std::filesystem::path &path);
  /// A file or a folder, for reading.
  static OpenFile open(const std::filesystem::path &path);

  OpenFile(OpenFile &&other) noexcept;
  ~OpenFile();

  /// Fills `bytes`.
  void read(std::span<char> bytes);
  /// Has the disk start on what is written, so that `sync` finds little left.
  void write(std::span<const char> bytes);
  /// Makes a file's bytes survive a loss of power.
  void sync();
  /// Reports what a file system tells only now.
  void close();
  /// Until this is destroyed. False only if another has the lock.
  bool tryLock();

private:
  OpenFile(std::filesystem::path path, int flags, std::string_view action);
  [[noreturn]] void failTo(std::string_view action) const;

  std::filesystem::path path;
  int descriptor;
  int64_t written = 0, handedToDisk = 0;
  bool locked = false;
};

void writeDurably(const std::filesystem::path &path, std::string_view bytes);
/// It may exist already.
void makeFolder(const std::filesystem::path &path);
void moveEntry(const std::filesystem::path &from,
               const std::filesystem::path &to);

} // namespace dagplan::checkpoint
