// Matches rows by their global numbers. A hash of a number picks the process
// that looks after it, so that no process handles all rows of a job.

#include "RowDirectory.h"

#include <cstring>
#include <tuple>

namespace dagplan::checkpoint {
namespace {

/// An answer about the row goes to `process`, which listed it at `position`.
struct RowQuery {
  RowPlace place;
  int64_t process, position;
};

/// Takes a list for each process, and returns all entries that are for this
/// one.
template <typename Entry>
std::vector<Entry> exchangeEntries(const runtime::ProcessGroup &processes,
                                   std::vector<std::vector<Entry>> lists) {
  std::vector<std::string> texts;
  for (std::vector<Entry> &list : lists) {
    texts.emplace_back(
        std::string_view(reinterpret_cast<const char *>(list.data()),
                         list.size() * sizeof(Entry)));
    list = std::vector<Entry>();
  }
  std::vector<Entry> entries;
  for (const std::string &text : processes.exchange(std::move(texts)))
    for (size_t at = 0; at < text.size(); at += sizeof(Entry))
      std::memcpy(&entries.emplace_back(), &text[at], sizeof(Entry));
  return entries;
}

/// Returns the rows that this process looks after, sorted by number.
std::vector<RowQuery> collectRows(const runtime::ProcessGroup &processes,
                                  std::span<const RowPlace> rows) {
  // Multiplying by 2^64 over the golden ratio spreads numbers of any stride.
  constexpr uint64_t spread = 0x9e3779b97f4a7c15;
  std::vector<std::vector<RowQuery>> lists(processes.size());
  int64_t own = processes.position();
  for (int64_t k = 0; k < std::ssize(rows); ++k)
    lists[(rows[k].number * spread >> 32) % lists.size()].push_back(
        {rows[k], own, k});
  std::vector<RowQuery> collected =
      exchangeEntries(processes, std::move(lists));
  std::ranges::sort(collected, {}, [](const RowQuery &query) {
    return std::tie(query.place.number, query.place.rank, query.place.position);
  });
  return collected;
}

void refuseRepeats(std::span<const RowQuery> sorted, std::string_view prefix) {
  auto first = std::ranges::adjacent_find(
      sorted, {}, [](const RowQuery &query) { return query.place.number; });
  if (first == sorted.end())
    return;
  auto describe = [](const RowPlace &place) {
    return concat("position ", place.position, " of rank ", place.rank);
  };
  fail(prefix, ": row ", first->place.number, " is repeated, at ",
       describe(first[0].place), " and at ", describe(first[1].place));
}

/// Both lists are sorted, and have no repeats.
void refuseMissing(std::span<const RowQuery> saved,
                   std::span<const RowQuery> wanted, std::string_view array) {
  auto number = [](const RowQuery &query) { return query.place.number; };
  auto [had, asked] = std::ranges::mismatch(saved, wanted, {}, number, number);
  if (asked != wanted.end() &&
      (had == saved.end() || number(*asked) < number(*had)))
    fail("row_mismatch: ", array, ": row ", number(*asked), " of rank ",
         asked->place.rank, " is missing from the checkpoint");
  if (had != saved.end())
    fail("row_mismatch: ", array, ": row ", number(*had),
         " is missing from this run, and rank ", had->place.rank, " saved it");
}

} // namespace

void appendPlaces(std::vector<RowPlace> &places, int64_t rank,
                  std::span<const int64_t> numbers) {
  for (int64_t k = 0; k < std::ssize(numbers); ++k)
    places.push_back({numbers[k], rank, k});
}

void refuseRepeatedRows(const runtime::ProcessGroup &processes,
                        std::span<const RowPlace> rows,
                        std::string_view array) {
  std::vector<RowQuery> collected = collectRows(processes, rows);
  processes.runOnAll(
      [&] { refuseRepeats(collected, concat("invalid_rows: ", array)); });
}

std::vector<RowPlace> locateRows(const runtime::ProcessGroup &processes,
                                 std::span<const RowPlace> saved,
                                 std::span<const RowPlace> wanted,
                                 std::string_view array) {
  struct Answer {
    RowPlace place;
    int64_t position;
  };
  std::vector<RowQuery> had = collectRows(processes, saved);
  std::vector<RowQuery> asked = collectRows(processes, wanted);
  // A repeated number often stands for a missing one, and is the better clue.
  processes.runOnAll([&] {
    refuseRepeats(asked, concat("invalid_rows: ", array));
    refuseRepeats(had, concat("corrupt: ", array, " in the checkpoint"));
  });
  processes.runOnAll([&] { refuseMissing(had, asked, array); });

  std::vector<std::vector<Answer>> answers(processes.size());
  for (size_t k = 0; k < asked.size(); ++k)
    answers[asked[k].process].push_back({had[k].place, asked[k].position});
  std::vector<RowPlace> found(wanted.size());
  for (const Answer &answer : exchangeEntries(processes, std::move(answers)))
    found[answer.position] = answer.place;
  return found;
}

} // namespace dagplan::checkpoint
