// Reads and writes NumPy's .npz format, a zip archive of named arrays.

#pragma once

#include "dagplan/Support/Array.h"

#include <map>
#include <memory>
#include <set>

struct zip;

namespace dagplan {

/// Parses only the arrays that are asked for. Each fault is an Error that names
/// the file. Only one thread may use a reader at a time.
class NpzReader {
public:
  explicit NpzReader(std::string path);

  /// Returns the names in sorted order.
  std::vector<std::string> names() const;
  bool contains(const std::string &name) const {
    return entries.contains(name);
  }
  Array read(const std::string &name);

private:
  Array readEntry(uint64_t index);

  std::string path;
  std::unique_ptr<zip, void (*)(zip *)> archive;
  std::map<std::string, uint64_t> entries;
};

/// Throws an Error unless NumPy would find each array of an archive by its
/// name.
void checkNpzNames(const std::set<std::string> &names);

/// Writes an uncompressed archive. Equal arrays give equal bytes.
void writeNpz(const std::string &path,
              const std::map<std::string, ArrayView> &arrays);

} // namespace dagplan
