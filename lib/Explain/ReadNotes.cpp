// Parses the notes file of a plan. Each entry is a flat list of numbers, in
// which a text is an index into one shared list.

#include "ReadNotes.h"

#include "dagplan/Format/PlanFolder.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/Hash.h"
#include "dagplan/Support/Json.h"

#include "llvm/ADT/STLExtras.h"

namespace dagplan::report {
namespace {

using Texts = std::vector<std::string>;

/// Reads the notes on one op in order. They start with its label and line.
class NoteReader {
public:
  NoteReader(const JsonField &list, const Texts &texts)
      : list(list), notes(list.elements()), texts(texts), label(text()),
        line(text()) {}

  bool hasMore() const { return position < notes.size(); }

  int64_t number(int64_t least, int64_t most) {
    if (!hasMore())
      list.refuse("it ends too soon");
    return notes[position++].integer(least, most);
  }
  int64_t count() { return number(0, int64_t{1} << 52); }
  /// A step has fewer parts than a graph has nodes.
  int64_t part() { return number(0, 1 << 24); }
  const std::string &text() { return texts[number(0, std::ssize(texts) - 1)]; }
  Source source() { return {text(), text(), text()}; }
  /// Returns a source that has the op's own label and line.
  Source ownSource(const std::string &id) const { return {id, label, line}; }

private:
  const JsonField &list;
  std::vector<JsonField> notes;
  const Texts &texts;
  size_t position = 0;
  const std::string &label, &line;
};

std::vector<JsonField> elements(const JsonField &list, size_t least,
                                size_t most) {
  std::vector<JsonField> found = list.elements();
  if (found.size() < least || found.size() > most)
    list.refuse("its length does not suit the plan");
  return found;
}

void readEnds(Rank &rank, NoteReader entry) {
  while (entry.hasMore()) {
    bool sends = entry.number(0, 1) == 1;
    int64_t peer = entry.count();
    Tag tag = entry.number(0, 1) ? Tag(entry.text())
                                 : Tag(entry.number(INT64_MIN, INT64_MAX));
    rank.ends.push_back({sends, peer, tag, entry.part(), entry.source()});
  }
}

void readBuffer(BufferFacts &buffer, NoteReader entry) {
  Content &own = buffer.contents.front();
  own.source = entry.ownSource(own.source.id);
  if (entry.hasMore())
    buffer.contents.clear();
  while (entry.hasMore())
    buffer.contents.push_back({entry.source(), entry.text(), entry.text()});
}

void readLaunch(ActionFacts &action, LaunchFacts &launch, NoteReader entry) {
  if (!entry.hasMore()) {
    launch.source = entry.ownSource(launch.source.id);
    return;
  }
  launch.source = entry.ownSource(entry.text());
  action.part = entry.part();
  launch.nodes = entry.count();
  launch.flops = entry.count();
  while (entry.hasMore())
    launch.lines.push_back({entry.text(), entry.count()});
}

void readRank(Rank &rank, const JsonField &notes, const Texts &texts) {
  readEnds(rank, {elements(notes["messages"], 1, 1).front(), texts});
  size_t buffers = rank.buffers.size();
  auto copies =
      llvm::count_if(rank.plan.states, [](const format::State &state) {
        return state.copy.has_value();
      });
  for (auto [entry, buffer] : llvm::zip(
           elements(notes["buffers"], buffers - copies, buffers), rank.buffers))
    readBuffer(buffer, {entry, texts});

  size_t count = 0;
  for (const ActionFacts &action : rank.actions)
    count += action.launches.size();
  std::vector<JsonField> launches = elements(notes["launches"], count, count);
  auto next = launches.begin();
  for (ActionFacts &action : rank.actions)
    for (LaunchFacts &launch : action.launches)
      readLaunch(action, launch, {*next++, texts});
}

} // namespace

void readNotes(Report &report, const std::filesystem::path &folder) {
  std::filesystem::path file = folder / format::notesFile;
  if (!exists(file))
    return;
  JsonField notes = JsonField::parse(readFile(file), file, "invalid_notes");
  notes["version"].integer(format::notesVersion, format::notesVersion);
  if (notes["plan"].text() != toHex(hashFile(folder / "plan.json")))
    notes.refuse("it belongs to another plan");
  Texts texts;
  for (const JsonField &text : notes["texts"].elements())
    texts.push_back(text.text());
  size_t ranks = report.ranks.size();
  for (auto [entry, rank] :
       llvm::zip(elements(notes["ranks"], ranks, ranks), report.ranks))
    readRank(rank, entry, texts);
}

} // namespace dagplan::report
