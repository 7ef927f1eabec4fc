// Builds catalogs from the ranks' indexes, and compares them.

#include "Catalog.h"

#include "GlobalRows.h"

#include <charconv>
#include <tuple>

namespace dagplan::checkpoint {
namespace {

std::string describeType(const auto &array, std::span<const int64_t> shape) {
  if (isSameOnAllRanks(array))
    return describeArray(array.dtype, shape) + " on all ranks";
  if (!hasRows(array) || shape.empty())
    return "";
  std::string text = concat(dtypeName(array.dtype), "[rows");
  for (int64_t extent : shape.subspan(1))
    text += concat(", ", extent);
  return text + "]";
}

ArrayPart partOf(const Index &index, const SavedState &saved) {
  const format::StateLayout &state = saved.state;
  ArrayPart part{{false, state.name},
                 index.rank,
                 rowsName(state),
                 describeType(state, state.shape)};
  if (!part.type.empty() && state.contents == "prefix")
    part.type += concat(" (a prefix with axis ", state.axis, ", length ",
                        state.length, " and per_step ", state.perStep, ")");
  const auto &known =
      hasRows(state) ? index.firstValues.rowSums : index.firstValues.hashes;
  if (auto first = known.find(state.name); first != known.end())
    part.hash = first->second;
  if (isSameOnAllRanks(state))
    part.copyHash = saved.file.xxh3;
  return part;
}

ArrayPart partOf(const Index &index, const GuardedInput &input) {
  bool isStream = input.role == "stream";
  std::string type =
      describeType(input, std::span(input.shape).subspan(isStream ? 1 : 0));
  return {{true, input.name},
          index.rank,
          rowsName(input),
          isStream && !type.empty() ? "a stream of " + type : type,
          hasRows(input) ? input.rowSum : input.xxh3,
          hasRows(input) ? input.usedRowSum : input.usedXxh3,
          isStream};
}

/// A text that `toHex` did not print gives some other hash.
Hash parseRowSum(std::string_view text) {
  Hash sum = 0;
  for (const char &digit : text) {
    unsigned value = 0;
    std::from_chars(&digit, &digit + 1, value, 16);
    sum = sum << 4 | value;
  }
  return sum;
}

bool isDistributed(const ArrayPart &part) { return !part.type.empty(); }

void compareInputValue(std::span<const ArrayPart> saved,
                       std::span<const ArrayPart> current, int64_t step,
                       bool whole) {
  const ArrayPart &input = current.front();
  auto refuse = [&](const auto &...change) {
    fail("input_mismatch: ", input.array.describe(), ": ", change...);
  };
  if (saved.front().type != input.type)
    refuse("it is ", input.type, ", and was ", saved.front().type);
  if (wholeHash(saved, &ArrayPart::usedHash) !=
      wholeHash(current, &ArrayPart::usedHash))
    refuse("its first ", step, " entries have changed");
  if ((whole || !input.isStream) && wholeHash(saved) != wholeHash(current))
    refuse("it has changed");
}

} // namespace

std::string ArrayName::describe() const {
  return concat(isInput ? "input '" : "state '", name, "'");
}

Catalog gatherCatalog(const runtime::ProcessGroup &processes,
                      std::span<const Index> indexes) {
  std::vector<ArrayPart> own;
  for (const Index &index : indexes) {
    for (const SavedState &saved : index.states)
      own.push_back(partOf(index, saved));
    for (const GuardedInput &input : index.inputs)
      own.push_back(partOf(index, input));
  }
  Catalog catalog;
  for (const std::string &text : processes.gather({toJson(own)}))
    for (ArrayPart &part :
         JsonField::parse(text, "").as<std::vector<ArrayPart>>()) {
      std::vector<ArrayPart> &parts = catalog[part.array];
      parts.push_back(std::move(part));
    }
  for (auto &[array, parts] : catalog)
    std::ranges::sort(parts, {}, &ArrayPart::rank);
  return catalog;
}

std::string describeDifferentValues(const ArrayName &array, int64_t rank,
                                    int64_t otherRank) {
  return concat("ranks_differ: ", array.describe(),
                " is declared the same on all ranks, but rank ", otherRank,
                " has another value than rank ", rank);
}

void checkRanksAgree(const Catalog &catalog) {
  auto describe = [](const ArrayPart &part) {
    return concat("rank ", part.rank, " declares it ",
                  isDistributed(part) ? "as " + part.type : "its own");
  };
  for (const auto &[array, parts] : catalog) {
    const ArrayPart &first = parts.front();
    for (const ArrayPart &part : parts) {
      if (part.type != first.type)
        fail("ranks_differ: ", array.describe(), ": ", describe(first),
             ", and ", describe(part));
      if (isDistributed(part) && part.rows.empty() && !part.hash.empty() &&
          !first.hash.empty() && part.hash != first.hash)
        fail(describeDifferentValues(array, first.rank, part.rank));
    }
  }
}

std::vector<std::vector<ArrayName>> groupByRows(const Catalog &current,
                                                const Catalog &saved) {
  using Key = std::vector<std::tuple<bool, int64_t, std::string_view>>;
  std::map<Key, size_t> positions;
  std::vector<std::vector<ArrayName>> groups;
  for (const auto &[array, parts] : current) {
    if (parts.front().rows.empty())
      continue;
    Key key;
    for (const ArrayPart &part : parts)
      key.emplace_back(false, part.rank, part.rows);
    if (auto before = saved.find(array); before != saved.end())
      for (const ArrayPart &part : before->second)
        key.emplace_back(true, part.rank, part.rows);
    auto [entry, isNew] = positions.try_emplace(std::move(key), groups.size());
    if (isNew)
      groups.emplace_back();
    groups[entry->second].push_back(array);
  }
  return groups;
}

void compareStateTypes(const Catalog &saved, const Catalog &current,
                       std::string_view change, std::string_view owner) {
  auto check = [&](const Catalog &one, std::string_view oneName,
                   const Catalog &other, std::string_view otherName) {
    for (const auto &[array, parts] : one) {
      if (array.isInput)
        continue;
      if (!std::ranges::all_of(parts, isDistributed))
        fail("schema_mismatch: ", change, ", but in the ", oneName, " ",
             array.describe(),
             " neither has global rows nor is the same on all ranks");
      if (!other.contains(array))
        fail("schema_mismatch: ", array.describe(), ": the ", otherName,
             " has no such name");
    }
  };
  check(current, owner, saved, "checkpoint");
  check(saved, "checkpoint", current, owner);
  checkRanksAgree(current);
  withErrorContext([] { return "corrupt"; }, [&] { checkRanksAgree(saved); });
  for (const auto &[array, parts] : saved)
    for (const ArrayPart &part : parts)
      if (part.copyHash != parts.front().copyHash)
        fail(describeDifferentValues(array, parts.front().rank, part.rank),
             " in the checkpoint, so that fits only its own partition");
  for (const auto &[array, parts] : current)
    if (const std::string &before = saved.at(array).front().type;
        before != parts.front().type)
      fail("schema_mismatch: ", array.describe(), ": it is ",
           parts.front().type, " in the ", owner, ", and ", before,
           " in the checkpoint");
}

std::vector<std::string> compareInputValues(const Catalog &saved,
                                            const Catalog &current,
                                            int64_t step, bool whole,
                                            std::string_view owner) {
  std::vector<std::string> skipped;
  for (const auto &[array, parts] : current) {
    if (!array.isInput)
      continue;
    auto before = saved.find(array);
    if (isDistributed(parts.front()) && before == saved.end())
      fail("input_mismatch: ", array.describe(),
           ": it is unknown to the checkpoint");
    if (isDistributed(parts.front()) && isDistributed(before->second.front()))
      compareInputValue(before->second, parts, step, whole);
    else
      skipped.push_back(array.name);
  }
  for (const auto &[array, parts] : saved)
    if (isDistributed(parts.front()) && !current.contains(array))
      fail("input_mismatch: ", array.describe(),
           ": the checkpoint depends on it, but it is missing from the ",
           owner);
  return skipped;
}

std::string wholeHash(std::span<const ArrayPart> parts,
                      std::string ArrayPart::*hash) {
  Hash sum = 0;
  for (const ArrayPart &part : parts) {
    if ((part.*hash).empty() || !isDistributed(part))
      return "";
    sum += parseRowSum(part.*hash);
  }
  return parts.front().rows.empty() ? parts.front().*hash : toHex(sum);
}

} // namespace dagplan::checkpoint
