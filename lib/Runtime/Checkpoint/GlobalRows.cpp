// Reads, stores and hashes rows that have global numbers.

#include "GlobalRows.h"

#include "dagplan/Format/Captures.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Npy.h"

#include <algorithm>
#include <cassert>
#include <cstring>

namespace dagplan::checkpoint {
namespace {

template <typename Number>
std::vector<int64_t> widenNumbers(std::span<const char> bytes) {
  std::vector<int64_t> numbers(bytes.size() / sizeof(Number));
  for (size_t k = 0; k < numbers.size(); ++k) {
    Number number = 0;
    std::memcpy(&number, &bytes[k * sizeof(Number)], sizeof(Number));
    numbers[k] = number;
  }
  return numbers;
}

/// Returns the bytes of a hash, from the most significant one on.
std::string encodeHash(Hash hash) {
  std::string bytes(blockHashBytes, 0);
  for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte, hash >>= 8)
    *byte = static_cast<char>(hash);
  return bytes;
}

} // namespace

RowNumbers readRowNumbers(const LocalRank &local) {
  RowNumbers rows;
  auto read = [&](const auto &array) {
    std::string name = rowsName(array);
    if (name.empty() || rows.contains(name))
      return;
    ArrayView given = local.arrays->input(name);
    rows[name] = given.dtype == DType::Int32
                     ? widenNumbers<int32_t>(given.bytes)
                     : widenNumbers<int64_t>(given.bytes);
    for (int64_t number : rows[name])
      if (number < 0)
        fail("invalid_rows: rank ", local.number, " gives a row of '",
             array.name, "' the number ", number, ", which is negative");
  };
  std::ranges::for_each(local.layout.states, read);
  for (const format::InputRole &input : local.layout.inputs)
    if (input.role != "output_only")
      read(input);
  return rows;
}

std::string encodeRows(std::span<const int64_t> numbers) {
  return npy::encodeHeader(DType::Int64, std::vector{std::ssize(numbers)}) +
         std::string(
             std::string_view(reinterpret_cast<const char *>(numbers.data()),
                              numbers.size_bytes()));
}

std::vector<int64_t> loadRows(const std::filesystem::path &checkpoint,
                              const Index &index, const std::string &name) {
  const SavedRows &saved = index.rows.at(name);
  std::string bytes =
      readSoundFile(rowsFile(checkpoint, index.rank, name), saved.file);
  return widenNumbers<int64_t>(
      std::span(bytes).last(saved.count * sizeof(int64_t)));
}

Hash sumRows(std::span<const char> bytes, std::span<const int64_t> numbers) {
  if (bytes.empty())
    return 0;
  assert(bytes.size() % numbers.size() == 0 && "all rows have one size");
  size_t rowBytes = bytes.size() / numbers.size();
  Hash sum = 0;
  for (size_t k = 0; k < numbers.size(); ++k) {
    std::string_view row(&bytes[k * rowBytes], rowBytes);
    if (row.find_first_not_of('\0') != std::string_view::npos)
      sum += hashBytes(row, numbers[k]);
  }
  return sum;
}

RowBlocks::RowBlocks(const format::StateLayout &state, int64_t step) {
  // This size is part of the format.
  constexpr int64_t mostBytes = 16 << 10;
  int64_t bytes = format::savedPart(state, step).bytes();
  if (bytes == 0)
    return;
  rowBytes = bytes / state.shape[0];
  rowsPerBlock = std::max<int64_t>(mostBytes / rowBytes, 1);
  count = (state.shape[0] + rowsPerBlock - 1) / rowsPerBlock;
}

void BlockHasher::add(std::span<const char> bytes) {
  while (!bytes.empty()) {
    int64_t size = std::min(blockBytes - added, std::ssize(bytes));
    if (size == blockBytes) {
      hashes += hashBlock(bytes.first(size));
    } else {
      hasher.add(bytes.first(size));
      added += size;
    }
    if (added == blockBytes)
      flush();
    bytes = bytes.subspan(size);
  }
}

void BlockHasher::flush() {
  if (added == 0)
    return;
  hashes += encodeHash(hasher.digest());
  hasher = Hasher();
  added = 0;
}

std::string hashBlock(std::span<const char> block) {
  return encodeHash(hashBytes({block.data(), block.size()}));
}

} // namespace dagplan::checkpoint
