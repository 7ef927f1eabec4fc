// Declares how the processes of a job find out who has which global row.

#pragma once

#include "dagplan/Runtime/Transport/ProcessGroup.h"

namespace dagplan::checkpoint {

/// The row with a global `number` lies at `position` in the array of `rank`.
struct RowPlace {
  int64_t number, rank, position;
};

/// Appends a place for each of a rank's `numbers`.
void appendPlaces(std::vector<RowPlace> &places, int64_t rank,
                  std::span<const int64_t> numbers);

/// Throws an `invalid_rows` Error if two rows of any processes have one number.
/// Errors start with `array`. The call is collective.
void refuseRepeatedRows(const runtime::ProcessGroup &processes,
                        std::span<const RowPlace> rows, std::string_view array);

/// Returns the saved place of each of this process's `wanted` rows. Any process
/// may pass any of the `saved` ones. Unless all processes together want each
/// saved row once and no other, it throws an Error with a row's number. The
/// call is collective.
std::vector<RowPlace> locateRows(const runtime::ProcessGroup &processes,
                                 std::span<const RowPlace> saved,
                                 std::span<const RowPlace> wanted,
                                 std::string_view array);

} // namespace dagplan::checkpoint
