#pragma once

#include <filesystem>
#include <string>

namespace dagplan {

using Hash = unsigned __int128;

/// XXH3-128, which catches accidents but not forgery.
Hash hashBytes(std::string_view bytes, uint64_t seed = 0);
Hash hashFile(const std::filesystem::path &path);

/// 32 digits, as `xxhsum -H2` prints them.
std::string toHex(Hash hash);

} // namespace dagplan
