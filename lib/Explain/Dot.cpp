// Draws a report for Graphviz: the graph's nodes if they are few, and otherwise
// the plan's actions.

#include "Rankings.h"
#include "TextFormat.h"
#include "dagplan/Explain/Views.h"
#include "dagplan/Format/Accesses.h"
#include "dagplan/Support/Fail.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"

#include <map>
#include <set>

namespace dagplan::report {
namespace {

using format::Space;

/// With more vertices, Graphviz is slow and its drawing is unreadable.
constexpr size_t maxVertices = 800;

/// Makes a label of printable lines. It escapes backslashes and HTML entities,
/// which Graphviz would expand.
std::string label(std::initializer_list<std::string> lines) {
  std::string text;
  for (const std::string &line : lines) {
    text += text.empty() || line.empty() ? "" : "\\n";
    for (char c : line)
      text += c == '&'                ? "&amp;"
              : c == '"' || c == '\\' ? std::string{'\\', c}
                                      : std::string{c};
  }
  return concat("label=\"", text, "\"");
}

std::string lineText(const std::string &line) { return printable(line, 40); }

constexpr std::string_view storedStyle = R"(style=filled, fillcolor="#ffd9a0")";
constexpr std::string_view givenStyle = R"(style=filled, fillcolor="#dcdfe4")";
constexpr std::string_view groupStyle =
    R"(style="filled,rounded", fillcolor="#c7dcf8")";

/// Draws one rank, with a cluster for each part. Part -1 means no cluster.
class RankDrawing {
public:
  explicit RankDrawing(const Rank &rank) : rank(rank) {}

  void drawNodes() {
    std::vector<int64_t> parts = partsOfNodes();
    llvm::StringMap<size_t> positions;
    for (auto [k, node] : llvm::enumerate(rank.nodes)) {
      positions[node.source.id] = k;
      std::string_view style =
          node.op == "input" || node.op == "constant" ? givenStyle
          : node.level == "global"                    ? storedStyle
          : node.level == "removed" ? "style=dotted, fontcolor=gray50"
          : node.level == "tile"    ? groupStyle
                                    : "style=rounded";
      addVertex(parts[k], name("n", k),
                label({nameText(node.source), concat(node.op, " ", node.type),
                       lineText(node.source.line), node.level}),
                style);
      for (int64_t operand : node.operands)
        addEdge(name("n", operand), name("n", k));
    }
    for (const Endpoint &end : rank.ends)
      if (auto found = positions.find(end.source.id); found != positions.end())
        ports[{end.sends, end.peer, end.tag}] = name("n", found->second);
  }

  /// Without `arrays`, an edge stands for all arrays between two actions.
  void drawActions(bool arrays) {
    std::vector<int64_t> lastWriters(rank.buffers.size(), -1);
    std::map<std::pair<int64_t, int64_t>, std::set<format::BufferId>> passed;
    for (int64_t k = 0; k < std::ssize(rank.actions); ++k) {
      if (!drawAction(k))
        continue;
      std::set<std::pair<bool, format::BufferId>> accesses;
      format::forEachAccess(rank.plan, rank.plan.actions[k],
                            [&](format::BufferId id, bool writes, int64_t) {
                              if (isDrawn(id))
                                accesses.emplace(writes, id);
                            });
      for (auto [writes, id] : accesses) {
        if (arrays)
          writes ? addEdge(name("a", k), name("b", id))
                 : addEdge(name("b", id), name("a", k));
        else if (!writes && lastWriters[id] >= 0)
          passed[{lastWriters[id], k}].insert(id);
        if (writes)
          lastWriters[id] = k;
      }
    }
    for (const auto &[pair, ids] : passed) {
      int64_t bytes = 0;
      for (format::BufferId id : ids)
        bytes += rank.buffers[id].bytes;
      addEdge(name("a", pair.first), name("a", pair.second),
              label({counted(std::ssize(ids), "array"), bytesText(bytes)}));
    }
    for (format::BufferId id = 0; arrays && id < std::ssize(rank.buffers); ++id)
      if (isDrawn(id))
        drawBuffer(id);
  }

  /// Constants are left out, because they are many and say little of the flow.
  bool isDrawn(format::BufferId id) const {
    Space space = rank.plan.buffers[id].space;
    return space != Space::Tile && space != Space::Constant;
  }

  std::string print() const {
    int64_t number = rank.plan.rank;
    std::string text =
        concat("subgraph cluster_r", number, " {\n",
               label({concat("rank ", number)}), "; color=gray40\n");
    for (const auto &[part, lines] : vertices)
      text += part < 0 ? lines
                       : concat("subgraph cluster_r", number, "p", part, " {\n",
                                label({concat("part ", part)}),
                                "; style=dashed\n", lines, "}\n");
    return concat(text, "}\n", edges);
  }

  /// The vertex at which each transfer starts or ends, by direction, peer and
  /// tag.
  std::map<std::tuple<bool, int64_t, Tag>, std::string> ports;

private:
  std::string name(std::string_view kind, int64_t number) const {
    return concat("r", rank.plan.rank, kind, number);
  }
  void addVertex(int64_t part, const std::string &name, const std::string &text,
                 std::string_view style) {
    vertices[part] += concat(name, " [", text, ", ", style, "]\n");
  }
  void addEdge(const std::string &from, const std::string &to,
               const std::string &text = "") {
    edges += concat(from, " -> ", to,
                    text.empty() ? "" : concat(" [", text, "]"), "\n");
  }

  /// A node that no group computes is in the first part that reads it.
  std::vector<int64_t> partsOfNodes() const {
    llvm::StringMap<int64_t> ofEnds;
    for (const Endpoint &end : rank.ends)
      ofEnds[end.source.id] = end.part;
    std::vector<int64_t> parts(rank.nodes.size(), rank.totals.parts - 1);
    for (size_t k = parts.size(); k-- > 0;) {
      const Node &node = rank.nodes[k];
      if (!node.groups.empty())
        parts[k] = rank.actions[node.groups.front()].part;
      if (ofEnds.contains(node.source.id))
        parts[k] = ofEnds[node.source.id];
      for (int64_t operand : node.operands)
        parts[operand] = std::min(parts[operand], parts[k]);
      if (node.op == "input" || node.op == "constant")
        parts[k] = -1;
    }
    return parts;
  }

  /// A message is drawn where its data moves: a send's start, a receive's wait.
  bool drawAction(int64_t k) {
    const format::Action &action = rank.plan.actions[k];
    const ActionFacts &facts = rank.actions[k];
    std::string title = concat(format::actionName(action), " ", k), detail;
    if (const format::Group *group = rank.group(k))
      detail =
          concat(flopsText(group->flops), ", ", bytesText(group->trafficBytes));
    if (std::optional<int64_t> position = messageOf(action)) {
      const format::Message &message = rank.plan.messages[*position];
      bool sends = message.direction == format::Direction::Send;
      if (sends != std::holds_alternative<format::Start>(action))
        return false;
      int64_t peer = format::peerOf(rank.plan, message);
      title = concat(sends ? "send to rank " : "receive from rank ", peer);
      for (const format::MessagePart &part : message.parts)
        ports[{sends, peer, format::transferOf(rank.plan, part).tag}] =
            name("a", k);
    }
    addVertex(facts.part, name("a", k),
              label({title, detail,
                     facts.lines.empty() ? "" : lineText(facts.lines[0].line)}),
              rank.group(k) ? groupStyle : "style=rounded");
    return true;
  }

  void drawBuffer(format::BufferId id) {
    const BufferFacts &buffer = rank.buffers[id];
    const Content &content = buffer.contents.back();
    bool isGiven = buffer.writers.empty();
    addVertex(isGiven ? -1 : rank.actions[buffer.writers.back()].part,
              name("b", id),
              label({nameText(content.source), printable(content.type),
                     lineText(content.source.line)}),
              isGiven ? givenStyle : storedStyle);
  }

  const Rank &rank;
  std::map<int64_t, std::string> vertices;
  std::string edges;
};

std::string drawMessages(const std::map<int64_t, RankDrawing> &drawings) {
  std::map<std::pair<std::string, std::string>, std::vector<Tag>> tags;
  for (const auto &[number, drawing] : drawings)
    for (const auto &[key, from] : drawing.ports) {
      const auto &[sends, peer, tag] = key;
      auto other = drawings.find(peer);
      if (!sends || other == drawings.end())
        continue;
      if (auto to = other->second.ports.find({false, number, tag});
          to != other->second.ports.end())
        tags[{from, to->second}].push_back(tag);
    }
  std::string text;
  for (const auto &[ends, list] : tags)
    text += concat(
        ends.first, " -> ", ends.second, " [",
        label(
            {printable(format::describeTag(list.front()), 40),
             list.size() > 1 ? concat("and ", list.size() - 1, " more") : ""}),
        R"(, style=dashed, color="#c2410c", fontcolor="#c2410c"])", "\n");
  return text;
}

} // namespace

std::string printDot(const Report &report, const ShownRanks &ranks) {
  std::map<int64_t, RankDrawing> drawings;
  size_t nodes = 0, actionsAndArrays = 0;
  for (const Rank *rank : ranks) {
    const RankDrawing &drawing =
        drawings.emplace(rank->plan.rank, *rank).first->second;
    nodes += rank->nodes.size();
    actionsAndArrays += rank->actions.size();
    for (format::BufferId id = 0; id < std::ssize(rank->buffers); ++id)
      actionsAndArrays += drawing.isDrawn(id);
  }
  std::string text = "digraph plan {\nnewrank=true; fontname=Helvetica\n"
                     "node [shape=box, fontname=Helvetica, fontsize=10]\n"
                     "edge [color=gray45, fontname=Helvetica, fontsize=9]\n";
  for (auto &[number, drawing] : drawings) {
    if (report.hasGraph && nodes <= maxVertices)
      drawing.drawNodes();
    else
      drawing.drawActions(actionsAndArrays <= maxVertices);
    text += drawing.print();
  }
  return concat(text, drawMessages(drawings), "}\n");
}

} // namespace dagplan::report
