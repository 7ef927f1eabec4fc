// 128-bit hashes of bytes and files. XXH3 catches accidents, but not forgery.

#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>

struct XXH3_state_s;

namespace dagplan {

using Hash = unsigned __int128;

Hash hashBytes(std::string_view bytes, uint64_t seed = 0);
Hash hashFile(const std::filesystem::path &path);

/// Returns 32 digits, as `xxhsum -H2` prints them.
std::string toHex(Hash hash);

/// Computes `hashBytes` of bytes that come in pieces.
class Hasher {
public:
  Hasher();

  void add(std::span<const char> bytes);
  /// Returns the hash of all that was added so far.
  Hash digest() const;

private:
  std::unique_ptr<XXH3_state_s, void (*)(XXH3_state_s *)> state;
};

} // namespace dagplan
