// Converts between a state's whole array and the bytes of it that are saved.

#pragma once

#include "dagplan/Format/Captures.h"
#include "dagplan/Runtime/Checkpoint/JobArrays.h"
#include "dagplan/Runtime/Checkpoint/StoredCheckpoint.h"

#include <functional>

namespace dagplan::checkpoint {

/// Bytes move in chunks that stay in the cache between being copied, hashed and
/// written.
constexpr int64_t pieceBytes = 128 << 10;

/// Fills `to` with a state's saved bytes, starting at `offset` among them.
void readSavedPart(const RankArrays &rank, const std::string &state,
                   const format::SavedPart &part, int64_t offset,
                   std::span<char> to);

using TakePiece = std::function<void(int64_t offset, std::span<const char>)>;

/// Reads a state's file, and passes on its whole array in order, with zeros
/// after a prefix. At the end it throws Damage if the file was not sound.
void expandState(const std::filesystem::path &file, const SavedState &saved,
                 int64_t step, const TakePiece &take);

/// These set a state to its saved bytes, with zeros after a prefix.
void restoreFromFile(RankArrays &rank, const format::StateLayout &state,
                     const std::filesystem::path &file, const SavedState &saved,
                     int64_t step);
void restoreFromMemory(RankArrays &rank, const format::StateLayout &state,
                       std::span<const char> bytes, int64_t step);

} // namespace dagplan::checkpoint
