// Collects the notes in the ops' locations into the file that `dagplan explain`
// reads.

#include "dagplan/Compiler/Emit/Emit.h"

#include "dagplan/Dialect/Plan/LocationNotes.h"
#include "dagplan/Format/PlanFolder.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/Hash.h"
#include "dagplan/Support/Json.h"

using namespace mlir;

namespace dagplan::emit {
namespace {

std::string kindOf(Attribute kernel) {
  if (plan::ExternKernelAttr code = plan::externCodeOf(kernel))
    return "external " + code.getEntry().str();
  if (isa<plan::TransposeKernelAttr>(kernel))
    return "transpose";
  return isa<plan::PrefetchKernelAttr>(kernel) ? "prefetch" : "compute";
}

/// Prints notes as lists of numbers. A string becomes its position in a table.
class NotesPrinter {
public:
  /// Prints the label, the line and the notes of each op's location.
  std::string list(ArrayRef<Operation *> ops) {
    JsonWriter json;
    json.array(ops, [&](Operation *op) {
      plan::Source source = plan::sourceOf(op->getLoc());
      json.array([&] {
        json.value(numberOf(source.label));
        json.value(numberOf(source.line));
        for (Attribute note : plan::notesOf(op->getLoc()))
          json.value(numberOf(note));
      });
    });
    return json.take();
  }

  const std::string &table() const { return texts; }

private:
  int64_t numberOf(Attribute note) {
    if (auto number = dyn_cast_if_present<IntegerAttr>(note))
      return number.getValue().trySExtValue().value_or(0);
    auto text = dyn_cast_if_present<StringAttr>(note);
    if (!text || text.empty())
      return 0;
    auto [entry, isNew] = positions.try_emplace(text, positions.size() + 1);
    if (isNew)
      texts += concat(",\n", toJson(text.getValue()));
    return entry->second;
  }

  DenseMap<Attribute, int64_t> positions;
  std::string texts = R"("")";
};

} // namespace

void writeNotes(const plan::Translation &translation,
                const std::filesystem::path &folder) {
  // No style of the writer gives each long list one line of its own.
  std::string json =
      concat(R"({"format": "dagplan.notes", "version": )", format::notesVersion,
             R"(, "plan": )", toJson(toHex(hashFile(folder / "plan.json"))),
             ",\n\"kernels\": ",
             toJson(llvm::map_to_vector(translation.kernels, kindOf)),
             ",\n\"ranks\": [");
  NotesPrinter printer;
  ModuleOp module = translation.module;
  for (auto [k, rank] : llvm::enumerate(module.getOps<plan::RankOp>())) {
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
    json += concat(k ? "," : "", "\n{\"messages\": ", printer.list({rank}));
    json += concat(",\n\"buffers\": ", printer.list(buffers));
    json += concat(",\n\"launches\": ", printer.list(launches), "}");
  }
  json += concat("],\n\"texts\": [", printer.table(), "]}\n");
  writeFile(folder / format::notesFile, json);
}

} // namespace dagplan::emit
