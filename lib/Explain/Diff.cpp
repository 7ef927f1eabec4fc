// Compares two reports for `dagplan diff`, and prints only what differs.

#include "Rankings.h"
#include "TextFormat.h"
#include "dagplan/Explain/Views.h"
#include "dagplan/Support/Fail.h"

#include "llvm/ADT/STLExtras.h"

#include <map>

namespace dagplan::report {
namespace {

using Unit = std::string (*)(int64_t);

std::string plainText(int64_t number) { return concat(number); }

struct Change {
  int64_t before = 0, after = 0;

  int64_t &side(bool isAfter) { return isAfter ? after : before; }
  std::string text(Unit unit) const {
    int64_t step = after - before;
    return concat(step > 0 ? "+" : "", unit(step),
                  before == 0
                      ? ""
                      : concat(" (", step > 0 ? "+" : "",
                               percentText(double(step), double(before)), ")"));
  }
};

/// Adds up amounts for both plans. The key of an amount is the cells of its
/// row.
class Tally {
public:
  using Key = std::vector<std::string>;

  void add(bool isAfter, const Key &key, int64_t amount) {
    changes[key].side(isAfter) += amount;
  }

  /// Prints the rows that differ, with the largest changes first.
  std::string print(std::string_view title, Key headings, Unit unit,
                    size_t top) const {
    std::vector<std::pair<Key, Change>> rows;
    for (const auto &[key, change] : changes)
      if (change.before != change.after)
        rows.emplace_back(key, change);
    size_t total = rows.size();
    keepLargest(rows, top, [](const auto &row) {
      return std::abs(row.second.after - row.second.before);
    });
    headings.insert(headings.begin(), {">A", ">B", ">change"});
    Table table(headings);
    for (auto &[cells, change] : rows) {
      for (std::string &cell : cells)
        cell = printable(cell, 160);
      cells.insert(cells.begin(), {unit(change.before), unit(change.after),
                                   change.text(unit)});
      table.add(cells);
    }
    return table.print(title, total);
  }

private:
  std::map<Key, Change> changes;
};

void forEachFigure(const Rank &rank, auto visit) {
  const Totals &totals = rank.totals;
  visit("ranks", 1, plainText);
  visit("parts", totals.parts, plainText);
  visit("groups", totals.groups, plainText);
  visit("launches", totals.launches, plainText);
  visit("flops", totals.flops, flopsText);
  visit("traffic", totals.trafficBytes, bytesText);
  visit("arena", rank.plan.arenaBytes, bytesText);
  visit("scratch a thread", rank.plan.scratchBytes, bytesText);
  visit("inputs", totals.inputBytes, bytesText);
  visit("outputs", totals.outputBytes, bytesText);
  visit("constants", totals.constantBytes, bytesText);
  visit("messages", totals.sentMessages, plainText);
  visit("sent", totals.sentBytes, bytesText);
}

class Comparison {
public:
  Comparison(const Report &before, const Report &after, size_t top)
      : sides{&before, &after}, top(top) {}

  std::string print() const {
    std::string text = concat(checkpoints(), totals(), ranks(), lines(),
                              temporaries(), messages());
    if (text.empty())
      return "\nThey have the same work, memory, messages and checkpoint "
             "rules.\n";
    return text;
  }

private:
  void forEachRank(auto visit) const {
    for (bool isAfter : {false, true})
      for (const Rank &rank : sides[isAfter]->ranks)
        visit(isAfter, rank);
  }

  std::string checkpoints() const {
    auto rules = [](const Report &report) {
      const auto &job = report.plan.checkpoint;
      std::string text = checkpointText(report.plan);
      if (job && job->layout)
        for (auto [name, limit] :
             {std::pair("before", job->layout->steps.before),
              {"after", job->layout->steps.after}})
          text += concat("; steps ", name, " it: at least ", limit.min,
                         ", in multiples of ", limit.multiple);
      if (job && job->layout && job->layout->steps.atEnd)
        text += ", or none";
      return text;
    };
    std::string before = rules(*sides[0]), after = rules(*sides[1]);
    return before == after ? "" : concat("\nA: ", before, "\nB: ", after, "\n");
  }

  std::string totals() const {
    std::vector<std::tuple<std::string, Change, Unit>> figures{
        {"distinct kernels",
         {std::ssize(sides[0]->plan.kernels),
          std::ssize(sides[1]->plan.kernels)},
         plainText}};
    forEachRank([&](bool isAfter, const Rank &rank) {
      size_t k = 1;
      forEachFigure(rank, [&](const char *name, int64_t value, Unit unit) {
        if (k == figures.size())
          figures.emplace_back(name, Change(), unit);
        std::get<Change>(figures[k++]).side(isAfter) += value;
      });
    });
    Table table({"", ">A", ">B", ">change"});
    for (const auto &[name, change, unit] : figures)
      if (change.before != change.after)
        table.add(
            {name, unit(change.before), unit(change.after), change.text(unit)});
    return table.print("Totals over all ranks");
  }

  std::string ranks() const {
    if (sides[0]->ranks.size() == 1 && sides[1]->ranks.size() == 1)
      return "";
    Tally flops, arenas;
    forEachRank([&](bool isAfter, const Rank &rank) {
      flops.add(isAfter, {concat(rank.plan.rank)}, rank.totals.flops);
      arenas.add(isAfter, {concat(rank.plan.rank)}, rank.plan.arenaBytes);
    });
    return flops.print("Flops by rank", {">rank"}, flopsText, top) +
           arenas.print("Arena by rank", {">rank"}, bytesText, top);
  }

  std::string lines() const {
    Tally flops;
    forEachRank([&](bool isAfter, const Rank &rank) {
      for (const LineWork &work : linesOf(rank))
        flops.add(isAfter, {work.line}, work.flops);
    });
    return flops.print("Flops by source line", {"source"}, flopsText, top);
  }

  /// Lists the temporaries that only one plan has. Ids and lines shift whenever
  /// a program is edited, so those left unpaired are compared again without
  /// their ids, and then without their lines.
  std::string temporaries() const {
    struct Temporary {
      bool isAfter;
      int64_t rank, bytes;
      const Content *content;
    };
    std::vector<Temporary> left;
    forEachRank([&](bool isAfter, const Rank &rank) {
      for (auto [buffer, facts] : llvm::zip(rank.plan.buffers, rank.buffers))
        if (buffer.space == format::Space::Arena)
          for (const Content &content : facts.contents)
            left.push_back({isAfter, rank.plan.rank, facts.bytes, &content});
    });
    for (int names = 3; names > 0; --names) {
      auto keyOf = [&](const Temporary &temporary) {
        const Source &source = temporary.content->source;
        return Tally::Key{concat(temporary.rank), temporary.content->type,
                          source.label, names > 1 ? source.line : "",
                          names > 2 ? source.id : ""};
      };
      std::map<Tally::Key, Change> counts;
      for (const Temporary &temporary : left)
        ++counts[keyOf(temporary)].side(temporary.isAfter);
      for (auto &[key, count] : counts)
        count.before = count.after = std::min(count.before, count.after);
      llvm::erase_if(left, [&](const Temporary &temporary) {
        return counts[keyOf(temporary)].side(temporary.isAfter)-- > 0;
      });
    }
    size_t total = left.size();
    keepLargest(left, top, [](const Temporary &entry) { return entry.bytes; });
    bool hasRanks = sides[0]->ranks.size() + sides[1]->ranks.size() > 2;
    Table table(
        {"only in", ">rank", ">bytes", "node", "type", "source", "why"});
    for (auto [isAfter, rank, bytes, content] : left)
      table.add({isAfter ? "B" : "A", hasRanks ? concat(rank) : "",
                 bytesText(bytes), nameText(content->source),
                 printable(content->type), printable(content->source.line),
                 printable(content->reason, 160)});
    return table.print("Temporaries", total);
  }

  std::string messages() const {
    Tally bytes;
    forEachRank([&](bool isAfter, const Rank &rank) {
      for (const format::Transfer &record : rank.plan.transfers)
        if (record.src == rank.plan.rank)
          bytes.add(isAfter,
                    {concat(record.src), concat(record.dst),
                     format::describeTag(record.tag),
                     format::describeLayout(record.staging.layout)},
                    record.bytes);
    });
    return bytes.print("Arrays sent", {">from", ">to", "tag", "layout"},
                       bytesText, top);
  }

  std::array<const Report *, 2> sides;
  size_t top;
};

} // namespace

std::string printDiff(const Report &before, const Report &after, size_t top) {
  auto heading = [](const char *name, const Report &report) {
    return concat(name, ": ", printable(report.title), ", for ",
                  targetText(report.plan), "\n");
  };
  return concat(heading("A", before), heading("B", after),
                Comparison(before, after, top).print());
}

} // namespace dagplan::report
