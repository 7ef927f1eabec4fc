// Writes a lazy array's graph in the graph format, so that it reaches the
// compiler through the same importer as a file does.

#include "dagplan/Array/Graph.h"

#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Json.h"

#include <cmath>
#include <cstring>
#include <map>
#include <numeric>
#include <ranges>
#include <unordered_map>

namespace dagplan::array {
namespace {

template <typename T>
T partOf(const Node &literal, int part = 0) {
  T value;
  std::memcpy(&value, &literal.literal[part * sizeof(T)], sizeof(T));
  return value;
}

void writeFloat(JsonWriter &json, const Node &literal, int part) {
  double number = realType(literal.dtype) == DType::Float32
                      ? partOf<float>(literal, part)
                      : partOf<double>(literal, part);
  if (std::isnan(number))
    json.value("nan");
  else if (std::isinf(number))
    json.value(number < 0 ? "-inf" : "inf");
  else if (number == 0)
    json.value(RawJson{std::signbit(number) ? "-0.0" : "0.0"});
  else
    json.value(number);
}

void writeLiteral(JsonWriter &json, const Node &node) {
  if (!node.fields.empty())
    return json.value(RawJson{node.fields});
  json.array([&] {
    json.value("const");
    json.value(node.dtype);
    int64_t unusedBits = 64 - 8 * itemSize(node.dtype);
    if (isComplex(node.dtype))
      json.array(std::array{0, 1},
                 [&](int part) { writeFloat(json, node, part); });
    else if (isFloat(node.dtype))
      writeFloat(json, node, 0);
    else if (isSigned(node.dtype))
      json.value(partOf<int64_t>(node) << unusedBits >> unusedBits);
    else
      json.value(partOf<uint64_t>(node));
  });
}

/// Collects the nodes of the text, each of which may stand for several equal
/// ones.
class NodeList {
public:
  /// Returns the number of the node with these members. Nodes of different
  /// families are never the same.
  size_t add(std::string members, const Node &node, Source source,
             uint32_t family) {
    auto [known, isNew] =
        ids[family].try_emplace(std::move(members), nodes.size());
    if (isNew)
      nodes.push_back({&known->first, &node, source, false});
    nodes[known->second].isStored |= node.isStored && !node.value;
    return known->second;
  }

  size_t size() const { return nodes.size(); }

  /// Errors quote a node's id, so it states the purpose of a check.
  std::string idOf(size_t number) const {
    const char *purpose = nodes[number].node->purpose;
    return purpose ? concat("n", number, ", which ", purpose)
                   : concat("n", number);
  }

  void write(JsonWriter &json, const GraphNames &names) const {
    std::map<std::array<uint32_t, 3>, std::string> places;
    for (size_t id = 0; const auto &[members, node, source, isStored] : nodes) {
      auto [place, isNew] =
          places.try_emplace({source.function, source.offset,
                              names.isAsWritten ? source.stack : 0});
      if (isNew)
        place->second = names.describe(source);
      json.object([&] {
        json.field("id", idOf(id++));
        if (isStored)
          json.field("stored", true);
        if (!node->label.empty())
          json.field("label", node->label);
        if (!place->second.empty())
          json.field("loc", place->second);
        json.raw(*members);
      });
    }
  }

private:
  struct Written {
    const std::string *members;
    const Node *node;
    Source source;
    bool isStored;
  };

  std::unordered_map<uint32_t, std::unordered_map<std::string, size_t>> ids;
  std::vector<Written> nodes;
};

} // namespace

std::string Graph::text(const GraphNames &names,
                        std::vector<uint32_t> &stacks) const {
  using enum Node::Kind;
  NodeList list;
  std::vector<std::optional<size_t>> ids(entries.size());
  std::map<std::string, std::string> kernels;

  auto writeExpression = [&](JsonWriter &json, const Entry &entry) {
    json.key("expr").array([&] {
      json.value(entry.node->op);
      if (entry.node->op == "cast")
        json.value(entry.node->dtype);
      for (int arrays = 0; uint32_t operand : operandsOf(entry))
        if (ids[operand])
          json.value(concat("$", arrays++));
        else
          writeLiteral(json, *entries[operand].node);
    });
  };
  auto inputNameOf = [&](const Entry &entry) -> std::string {
    if (entry.kind == Literal)
      return entry.node->fields.empty() ? names.literals.at(entry.slot) : "";
    if (entry.kind == Argument)
      return names.arguments.at(entry.slot);
    return entry.kind == Data && names.dataAreInputs ? names.data.at(entry.slot)
                                                     : "";
  };

  std::vector<uint32_t> order(entries.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<Source> sources;
  for (const Entry &entry : entries)
    sources.push_back(entry.node->source);
  if (names.isAsWritten) {
    std::ranges::sort(order, {},
                      [&](uint32_t k) { return entries[k].node->number; });
    // A node that the program never held was made for its reader.
    for (uint32_t k : std::views::reverse(order))
      for (uint32_t operand : operandsOf(entries[k]))
        if (entries[operand].kind != Data && sources[operand].function == 0 &&
            sources[operand].stack == 0)
          sources[operand] = sources[k];
  }

  for (uint32_t k : order) {
    const Entry &entry = entries[k];
    const Node &node = *entry.node;
    std::string input = inputNameOf(entry);
    if (entry.kind == Literal && input.empty())
      continue;
    std::string members = jsonFields([&](JsonWriter &json) {
      if (!input.empty()) {
        json.field("op", "input");
        json.field("name", input);
      } else if (entry.kind == Data) {
        json.field("op", "constant");
        json.field("key", names.data.at(entry.slot));
      } else {
        json.field("op", entry.kind == Elementwise ? "map" : node.op);
        json.key("args").array(operandsOf(entry), [&](uint32_t operand) {
          if (ids[operand])
            json.value(list.idOf(*ids[operand]));
        });
      }
      if (entry.kind == Elementwise)
        writeExpression(json, entry);
      if (entry.kind == Extern)
        return json.field(
            "kernel", kernels
                          .try_emplace(node.fields,
                                       concat(node.label, "_", kernels.size()))
                          .first->second);
      // Stating every type lets the importer confirm what the rules gave here.
      json.field("shape", *node.extents);
      json.field("dtype", node.dtype);
      if (entry.kind == Message)
        json.raw(names.messages.at(entry.slot));
      else if (entry.kind == Operation && !node.fields.empty())
        json.raw(node.fields);
    });
    bool isApart = names.isAsWritten &&
                   (entry.kind == Elementwise || entry.kind == Operation);
    ids[k] = list.add(std::move(members), node, sources[k],
                      isApart ? sources[k].stack : 0);
  }

  // A node that the program never held, such as a cast, counts for its reader.
  stacks.assign(list.size(), 0);
  for (size_t k = entries.size(); k-- > 0;) {
    if (!ids[k])
      continue;
    if (uint32_t own = entries[k].node->source.stack)
      stacks[*ids[k]] = own;
    for (uint32_t operand : operandsOf(entries[k]))
      if (ids[operand] && stacks[*ids[operand]] == 0)
        stacks[*ids[operand]] = stacks[*ids[k]];
  }

  return jsonFields([&](JsonWriter &json) {
    json.key("kernels").object([&] {
      for (const auto &[kernel, name] : kernels)
        json.field(name, RawJson{kernel});
    });
    json.key("nodes").array([&] { list.write(json, names); });
    json.key("outputs").object([&] {
      for (size_t k = 0; k < outputEntries.size(); ++k)
        json.field(names.outputs.at(k), list.idOf(*ids[outputEntries[k]]));
    });
  });
}

} // namespace dagplan::array
