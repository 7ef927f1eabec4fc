// Wraps the xxHash library.

#include "dagplan/Support/Hash.h"

#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"

#ifdef __x86_64__
// This header picks the widest vectors that the processor has at run time.
#include <xxh_x86dispatch.h>
#else
#include <xxhash.h>
#endif

#include <fstream>

namespace dagplan {
namespace {

Hash join(XXH128_hash_t hash) { return Hash{hash.high64} << 64 | hash.low64; }

} // namespace

Hash hashBytes(std::string_view bytes, uint64_t seed) {
  return join(XXH3_128bits_withSeed(bytes.data(), bytes.size(), seed));
}

Hasher::Hasher()
    : state(XXH3_createState(),
            [](XXH3_state_t *own) { XXH3_freeState(own); }) {
  if (!state)
    throw std::bad_alloc();
  XXH3_128bits_reset(state.get());
}

void Hasher::add(std::span<const char> bytes) {
  XXH3_128bits_update(state.get(), bytes.data(), bytes.size());
}

Hash Hasher::digest() const { return join(XXH3_128bits_digest(state.get())); }

Hash hashFile(const std::filesystem::path &path) {
  requireRegularFile(path);
  Hasher hasher;
  std::ifstream file(path, std::ios::binary);
  std::string block(1 << 16, 0);
  while (file.read(block.data(), std::ssize(block)).gcount() > 0)
    hasher.add(std::span(block).first(file.gcount()));
  if (!file.eof())
    fail(path.string(), ": cannot read it");
  return hasher.digest();
}

std::string toHex(Hash hash) {
  std::string text(32, 0);
  for (auto digit = text.rbegin(); digit != text.rend(); ++digit, hash >>= 4)
    *digit = "0123456789abcdef"[hash & 15];
  return text;
}

} // namespace dagplan
