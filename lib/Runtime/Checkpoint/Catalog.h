// Declares the catalog of a job's arrays, which says of each state and guarded
// input what no partition changes. Two partitions are compared by their
// catalogs.

#pragma once

#include "dagplan/Runtime/Checkpoint/StoredCheckpoint.h"
#include "dagplan/Runtime/Transport/ProcessGroup.h"
#include "dagplan/Support/Json.h"

namespace dagplan::checkpoint {

/// A state and an input may have the same name.
struct ArrayName {
  bool isInput = false;
  std::string name;

  auto operator<=>(const ArrayName &) const = default;
  /// Returns a text such as "state 'u'".
  std::string describe() const;
};

void mapFields(auto &field, Is<ArrayName> auto &array) {
  field("is_input", array.isInput);
  field("name", array.name);
}

/// Describes one rank's part of an array.
struct ArrayPart {
  ArrayName array;
  int64_t rank = 0;
  /// This is the name of its global rows, or "".
  std::string rows;
  /// This is a text such as "float64[rows, 3]", in which all parts must agree.
  /// It is "" for a part that belongs to its rank alone.
  std::string type;
  /// These are row sums for a part with rows, and otherwise hashes. For a state
  /// the first covers its first value, and is "" if that is unknown.
  std::string hash, usedHash;
  bool isStream = false;
  /// A saved state that is declared the same on all ranks has its file's hash.
  std::string copyHash;
};

void mapFields(auto &field, Is<ArrayPart> auto &part) {
  field("array", part.array);
  field("rank", part.rank);
  field("rows", part.rows);
  field("type", part.type);
  field("hash", part.hash);
  field("used_hash", part.usedHash);
  field("is_stream", part.isStream);
  field("copy_hash", part.copyHash);
}

/// The parts of each array are in the order of their ranks.
using Catalog = std::map<ArrayName, std::vector<ArrayPart>>;

/// The root gets the catalog of all processes' indexes, and the others get an
/// empty one. The indexes need no records of files. The call is collective.
Catalog gatherCatalog(const runtime::ProcessGroup &processes,
                      std::span<const Index> indexes);

/// Throws a `ranks_differ` Error if the parts of an array disagree in their
/// type, or in their value though they are declared the same on all ranks.
void checkRanksAgree(const Catalog &catalog);
/// Returns the message of that Error for two ranks whose values differ.
std::string describeDifferentValues(const ArrayName &array, int64_t rank,
                                    int64_t otherRank);

/// Groups the arrays with rows of `current`. Those of a group have the same
/// rows on each rank, and also in `saved` if that has them, so their rows need
/// to be matched only once.
std::vector<std::vector<ArrayName>> groupByRows(const Catalog &current,
                                                const Catalog &saved = {});

/// Throws an Error unless the saved states can be spread over the current
/// ranks. `change` says how the partitions differ, and `owner` is that of
/// `JobArrays`.
void compareStateTypes(const Catalog &saved, const Catalog &current,
                       std::string_view change, std::string_view owner);

/// Throws an `input_mismatch` Error if an input has changed that both catalogs
/// can compare. Returns the names of the other current inputs.
std::vector<std::string> compareInputValues(const Catalog &saved,
                                            const Catalog &current,
                                            int64_t step, bool whole,
                                            std::string_view owner);

/// Returns the hash of a whole array, or "" if any part has none.
std::string wholeHash(std::span<const ArrayPart> parts,
                      std::string ArrayPart::*hash = &ArrayPart::hash);

} // namespace dagplan::checkpoint
