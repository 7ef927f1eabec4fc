// What the libFuzzer targets share. An Error is a sound answer to any input;
// every other exception, like a crash, is a finding.

#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

namespace dagplan::fuzz {

/// Each target defines this.
void tryInput(std::string_view input);

/// Returns whether `action` ended without an Error.
bool succeeds(const std::function<void()> &action);
/// Aborts unless the condition holds.
void require(bool holds, std::string_view claim);

/// Returns an empty folder, which lasts until the next call with the same name.
std::filesystem::path freshFolder(std::string_view name);
/// Writes the files of `input`, in which a line "=== PATH" starts each.
std::filesystem::path unpack(std::string_view input);

/// Changes one number, word, string or bracketed group, so that JSON, MLIR and
/// the like mostly stay well formed.
std::string mutateToken(std::string_view text, uint32_t seed);

} // namespace dagplan::fuzz
