// Collects the notes in the ops' locations into the file that `dagplan explain`
// and Python's profiles read.
//
// Each entry of a rank's `messages`, `buffers` and `launches` is a flat list,
// which starts with the op's label and source line. A string is written as its
// position in the file's table `texts`. The rest depends on the op:
//
//  - A rank has, for each send and receive: whether it is a send, the peer,
//    whether the tag is a string, the tag, the part, and the node's id, label
//    and line.
//  - A buffer has, for each node that it holds: the id, label, line and type,
//    and the reason why it is stored.
//  - A launch that computes has the id of its last result, its part, its number
//    of nodes and its flops. Pairs of a source line and that line's flops
//    follow.
//
// The rank's `shares` has pairs of a node's id and a weight for each launch.

#include "dagplan/Compiler/Emit/Emit.h"

#include "dagplan/Dialect/Dag/NodeShares.h"
#include "dagplan/Dialect/Plan/LocationNotes.h"
#include "dagplan/Format/PlanFolder.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/Hash.h"
#include "dagplan/Support/Json.h"

using namespace mlir;

namespace dagplan::emit {
namespace {

/// Writes notes as lists of numbers. A string becomes its position in a table.
class NotesWriter {
public:
  explicit NotesWriter(JsonWriter &json) : json(json) {}

  void writeRank(plan::RankOp rank) {
    SmallVector<Operation *> buffers, launches;
    rank.walk([&](Operation *op) {
      if (isa<plan::LaunchOp>(op))
        launches.push_back(op);
      else if (isa<plan::BufferOpInterface>(op))
        buffers.push_back(op);
    });
    // The copies for states come last, and hold no node of their own.
    while (!buffers.empty() && isa<plan::StateCopyOp>(buffers.back()))
      buffers.pop_back();
    writeList("messages", {rank});
    writeList("buffers", buffers);
    writeList("launches", launches);
    json.key("shares").array(launches, [&](Operation *launch) {
      json.array([&] {
        // A prefetch serves the whole group.
        if (isa<plan::PrefetchKernelAttr>(
                cast<plan::LaunchOp>(launch).getKernel()))
          return;
        dag::forEachShare(launch->getLoc(),
                          [&](StringAttr node, int32_t weight) {
                            json.value(numberOf(node));
                            json.value(weight);
                          });
      });
    });
  }

  void writeTexts() { json.field("texts", texts); }

private:
  /// Writes the label, the line and the notes of each op's location.
  void writeList(std::string_view name, ArrayRef<Operation *> ops) {
    json.key(name).array(ops, [&](Operation *op) {
      plan::Source source = plan::sourceOf(op->getLoc());
      json.array([&] {
        json.value(numberOf(source.label));
        json.value(numberOf(source.line));
        for (Attribute note : plan::notesOf(op->getLoc()))
          json.value(numberOf(note));
      });
    });
  }

  int64_t numberOf(Attribute note) {
    if (auto number = dyn_cast_if_present<IntegerAttr>(note))
      return number.getValue().trySExtValue().value_or(0);
    auto text = dyn_cast_if_present<StringAttr>(note);
    if (!text || text.empty())
      return 0;
    auto [entry, isNew] = positions.try_emplace(text, texts.size());
    if (isNew)
      texts.emplace_back(text.getValue());
    return entry->second;
  }

  JsonWriter &json;
  DenseMap<Attribute, int64_t> positions;
  std::vector<std::string_view> texts{""};
};

} // namespace

void writeNotes(const plan::Translation &translation,
                const std::filesystem::path &folder) {
  ModuleOp module = translation.module;
  std::string text = jsonObject([&](JsonWriter &json) {
    json.field("format", "dagplan.notes");
    json.field("version", format::notesVersion);
    json.field("plan", toHex(hashFile(folder / format::planFile)));
    NotesWriter notes(json);
    json.key("ranks").array(module.getOps<plan::RankOp>(),
                            [&](plan::RankOp rank) {
                              json.object([&] { notes.writeRank(rank); });
                            });
    notes.writeTexts();
  });
  writeFile(folder / format::notesFile, text + "\n");
}

} // namespace dagplan::emit
