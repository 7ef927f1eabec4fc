#include "dagplan/Compiler/Emit/Emit.h"

#include "dagplan/Dialect/Plan/Notes.h"
#include "dagplan/Format/PlanFolder.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/Hash.h"
#include "dagplan/Support/JsonText.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace dagplan::emit {
namespace {

std::string kindOf(Attribute kernel) {
  auto external = [](plan::ExternKernelAttr code) {
    return "external " + code.getEntry().str();
  };
  return llvm::TypeSwitch<Attribute, std::string>(kernel)
      .Case([](plan::TransposeKernelAttr) { return "transpose"; })
      .Case([](plan::PrefetchKernelAttr) { return "prefetch"; })
      .Case(external)
      .Case([&](plan::CudaKernelAttr cuda) { return external(cuda.getCode()); })
      .Default([](Attribute) { return "compute"; });
}

/// Lists of numbers, in which a string is its position in a table.
class NotesPrinter {
public:
  /// For each location: its label, its line and its notes.
  std::string list(ArrayRef<Location> locations) {
    std::string json = "[";
    for (Location location : locations) {
      plan::Source source = plan::sourceOf(location);
      json += json.size() > 1 ? ",[" : "[";
      append(json, source.label);
      json += ',';
      append(json, source.line);
      for (Attribute note : plan::notesOf(location)) {
        json += ',';
        append(json, note);
      }
      json += ']';
    }
    return json + "]";
  }

  const std::string &table() const { return texts; }

private:
  void append(std::string &json, Attribute note) {
    if (auto number = dyn_cast_if_present<IntegerAttr>(note))
      return appendPart(json, number.getValue().trySExtValue().value_or(0));
    auto text = dyn_cast_if_present<StringAttr>(note);
    if (!text || text.empty())
      return appendPart(json, "0");
    auto [entry, isNew] = positions.try_emplace(text, positions.size() + 1);
    if (isNew)
      texts += concat(",\n", quoteJson(text.getValue()));
    appendPart(json, entry->second);
  }

  DenseMap<Attribute, size_t> positions;
  std::string texts = R"("")";
};

} // namespace

void writeNotes(const Translation &translation,
                const std::filesystem::path &folder) {
  std::string json =
      concat(R"({"format": "dagplan.notes", "version": )", format::notesVersion,
             R"(, "plan": ")", toHex(hashFile(folder / "plan.json")),
             "\",\n\"kernels\": [");
  for (auto [k, kernel] : llvm::enumerate(translation.kernels))
    json += concat(k ? "," : "", quoteJson(kindOf(kernel)));
  json += "],\n\"ranks\": [";
  NotesPrinter printer;
  for (auto [k, rank] : llvm::enumerate(translation.locations)) {
    json += concat(k ? "," : "", "\n{\"messages\": ", printer.list(rank.rank));
    json += concat(",\n\"buffers\": ", printer.list(rank.buffers));
    json += concat(",\n\"launches\": ", printer.list(rank.launches), "}");
  }
  json += concat("],\n\"texts\": [", printer.table(), "]}\n");
  writeFile(folder / format::notesFile, json);
}

} // namespace dagplan::emit
