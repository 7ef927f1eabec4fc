// Answers `dagplan explain --node`: finds the nodes that a query names, and
// says where each is computed and stored.

#include "Rankings.h"
#include "TextFormat.h"
#include "dagplan/Explain/Views.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Spelling.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace dagplan::report {
namespace {

using format::Space;

/// A query is tried as an id first, and only then as a label or a source line.
enum class Match : uint8_t { Id, LabelOrLine };

/// A query may leave out any leading folders of the line's path.
bool isLine(llvm::StringRef line, llvm::StringRef query) {
  return line.consume_back(query) && (line.empty() || line.ends_with("/"));
}

/// Everything that one rank records about one node id.
struct NodeMatch {
  const Source *source = nullptr;
  const Node *node = nullptr;
  std::vector<std::pair<size_t, const Content *>> buffers;
  std::vector<const Endpoint *> ends;
  /// The groups that have a launch which is named after the node.
  std::vector<int64_t> launchedIn;
  int64_t bytes = 0;
};

std::vector<NodeMatch> find(const Rank &rank, const std::string &query,
                            Match match) {
  llvm::MapVector<std::pair<llvm::StringRef, llvm::StringRef>, NodeMatch> byId;
  NodeMatch ignored;
  auto entryOf = [&](const Source &source) -> NodeMatch & {
    if (match == Match::Id
            ? source.id != query
            : source.label != query && !isLine(source.line, query))
      return ignored = {};
    NodeMatch &found =
        byId[{source.id, source.id.empty() ? source.line : llvm::StringRef()}];
    found.source = found.source ? found.source : &source;
    return found;
  };
  for (const Node &node : rank.nodes)
    entryOf(node.source).node = &node;
  for (auto [id, buffer] : llvm::enumerate(rank.buffers))
    for (const Content &content : buffer.contents) {
      NodeMatch &found = entryOf(content.source);
      found.buffers.emplace_back(id, &content);
      found.bytes = std::max(found.bytes, buffer.bytes);
    }
  for (const Endpoint &end : rank.ends)
    entryOf(end.source).ends.push_back(&end);
  for (auto [position, action] : llvm::enumerate(rank.actions))
    for (const LaunchFacts &launch : action.launches)
      if (launch.nodes > 0)
        entryOf(launch.source).launchedIn.push_back(int64_t(position));
  auto found = llvm::make_second_range(byId);
  return {found.begin(), found.end()};
}

std::string suggestName(const auto &ranks, const std::string &query) {
  Spelling spelling(query);
  auto consider = [&](const Source &source) {
    spelling.consider(source.id);
    spelling.consider(source.label);
  };
  for (const Rank *rank : ranks) {
    for (const Node &node : rank->nodes)
      consider(node.source);
    for (const auto &buffer : rank->buffers)
      for (const Content &content : buffer.contents)
        consider(content.source);
    for (const Endpoint &end : rank->ends)
      consider(end.source);
  }
  return printable(spelling.didYouMean(), 400);
}

std::string listed(const auto &items, auto print) {
  constexpr size_t maxListed = 6;
  std::vector<std::string> texts;
  for (const auto &item : llvm::ArrayRef(items).take_front(maxListed))
    texts.push_back(print(item));
  return llvm::join(texts, ", ") +
         (items.size() > maxListed
              ? concat(" and ", items.size() - maxListed, " more")
              : "");
}

class NodeText {
public:
  NodeText(const Rank &rank, const NodeMatch &found)
      : rank(rank), found(found) {}

  std::string print() {
    const Node *node = found.node;
    std::string type = node                    ? node->type
                       : found.buffers.empty() ? ""
                                               : found.buffers[0].second->type;
    text =
        concat("rank ", rank.plan.rank, ", node ", nameText(*found.source),
               node ? ": " + node->op : "",
               type.empty() ? "" : (node ? " " : ": ") + printable(type), "\n");
    add("source", printable(found.source->line, 400));
    if (node)
      addFromGraph(*node);
    else
      addFromPlan();
    addBuffers();
    for (const Endpoint *end : found.ends)
      add("message",
          concat(end->sends ? "sent to rank " : "received from rank ",
                 end->peer, " in part ", end->part, ", tag ",
                 printable(format::describeTag(end->tag))));
    return text;
  }

private:
  void add(llvm::StringRef key, const std::string &value) {
    if (!value.empty())
      text += llvm::formatv("  {0,-9} {1}\n", key, value);
  }

  std::string actionsText(const std::vector<int64_t> &actions) const {
    return listed(actions,
                  [&](int64_t action) { return actionText(rank, action); });
  }

  void addFromGraph(const Node &node) {
    if (!node.level.empty())
      add(node.level == "global" ? "stored" : node.level,
          printable(node.reason, 400));
    if (node.times > 0)
      add("computed",
          concat(node.times == 1
                     ? "once"
                     : llvm::formatv("{0:f2} times over", node.times).str(),
                 ", in ", actionsText(node.groups)));
    else if (!node.groups.empty())
      add("computed",
          "only as part of its readers, in " + actionsText(node.groups));
    auto nameOf = [&](int64_t other) {
      return nameText(rank.nodes[other].source);
    };
    add("reads", listed(node.operands, nameOf));
    std::vector<int64_t> readers;
    for (auto [position, other] : llvm::enumerate(rank.nodes))
      if (llvm::is_contained(other.operands, &node - rank.nodes.data()))
        readers.push_back(int64_t(position));
    add("read by", listed(readers, nameOf));
  }

  /// Without the graph, only the results of kernels are known.
  void addFromPlan() {
    const Content *stored = nullptr;
    for (auto [id, content] : found.buffers)
      if (rank.plan.buffers[id].space != Space::Tile &&
          (!stored || rank.plan.buffers[id].space != Space::Constant))
        stored =
            stored && content->reason.starts_with("staging") ? stored : content;
    if (stored)
      add("stored",
          stored->reason.empty() ? "yes" : printable(stored->reason, 400));
    else if (!found.buffers.empty())
      add("tile", "only kernels of its own group read it");
    std::vector<int64_t> groups = found.launchedIn;
    groups.erase(llvm::unique(groups), groups.end());
    if (!groups.empty())
      add("computed", "in " + actionsText(groups));
  }

  void addBuffers() {
    std::vector<int64_t> tileGroups;
    for (auto [id, content] : found.buffers) {
      const std::vector<int64_t> &uses = rank.buffers[id].uses;
      if (rank.plan.buffers[id].space != Space::Tile)
        addBuffer(id, *content);
      else if (!uses.empty() && !llvm::is_contained(tileGroups, uses.front()))
        tileGroups.push_back(uses.front());
    }
    if (!tileGroups.empty())
      add("scratch", "a tile at a time, within " + actionsText(tileGroups));
  }

  void addBuffer(size_t id, const Content &content) {
    const format::Buffer &buffer = rank.plan.buffers[id];
    const BufferFacts &facts = rank.buffers[id];
    std::string place = concat(bytesText(facts.bytes), " in ");
    if (buffer.space == Space::Arena)
      place += concat("the arena at offset ", buffer.offset);
    else
      place += buffer.space == Space::Constant
                   ? "the plan's constants"
                   : concat("an ", spaceName(buffer.space), " buffer");
    if (std::string type = describeArray(buffer.dtype, buffer.shape);
        type != content.type || !buffer.layout.isDense())
      place += concat(
          ", tiled as ", type,
          buffer.layout.isDense() ? "" : ", " + describeLayout(buffer.layout));
    else if (found.node && type != found.node->type)
      place += concat(", as ", type, " (", printable(content.reason), ")");
    if (buffer.placement)
      place += buffer.placement->spec.empty()
                   ? concat(", on GPU ", buffer.placement->runs.front().device)
                   : ", over the GPUs as " + printable(buffer.placement->spec);
    add("buffer", concat(id, ": ", place));
    if (buffer.space != Space::Arena)
      add("lives", "for the whole run");
    else if (!facts.uses.empty())
      add("lives", concat("from ", actionText(rank, facts.uses.front()), " to ",
                          actionText(rank, facts.uses.back()), ": ",
                          facts.uses.back() - facts.uses.front() + 1, " of ",
                          counted(std::ssize(rank.actions), "action")));
    if (facts.contents.size() > 1)
      add("shared", "it holds in turn " +
                        listed(facts.contents, [](const Content &other) {
                          return nameText(other.source);
                        }));
  }

  const Rank &rank;
  const NodeMatch &found;
  std::string text;
};

/// Prints the flops of the source lines that match. A line can have flops even
/// if none of its nodes is left in the plan.
std::string printLines(const Rank &rank, const std::string &query) {
  std::string text;
  for (const LineWork &total : linesOf(rank)) {
    if (!isLine(total.line, query))
      continue;
    std::vector<int64_t> groups;
    for (auto [position, action] : llvm::enumerate(rank.actions))
      if (std::ranges::count(action.lines, total.line, &LineWork::line) > 0)
        groups.push_back(int64_t(position));
    text += concat(
        "rank ", rank.plan.rank, ", ", printable(total.line, 400), ": ",
        flopsText(total.flops), " in ",
        listed(groups, [&](int64_t k) { return actionText(rank, k); }), "\n");
  }
  return text;
}

} // namespace

std::string printNodes(const Report &report, const ShownRanks &ranks,
                       const std::string &query, size_t top) {
  if (query.empty())
    fail("--node needs an id, a label or a source line");
  for (Match match : {Match::Id, Match::LabelOrLine}) {
    std::vector<std::string> blocks;
    std::vector<std::pair<const Rank *, NodeMatch>> all;
    for (const Rank *rank : ranks) {
      if (std::string lines = printLines(*rank, query);
          match != Match::Id && !lines.empty() && blocks.size() < top)
        blocks.push_back(lines);
      for (NodeMatch &found : find(*rank, query, match))
        all.emplace_back(rank, std::move(found));
    }
    size_t total = all.size();
    keepLargest(all, top, [&](const auto &entry) {
      return match == Match::Id ? 0 : entry.second.bytes;
    });
    for (const auto &[rank, found] : all)
      blocks.push_back(NodeText(*rank, found).print());
    if (total > top)
      blocks.push_back(
          concat("and ", total - top, " more; see --top and --rank\n"));
    if (!blocks.empty())
      return llvm::join(blocks, "\n");
  }
  fail(report.title, ": no node has the id, label or source line '",
       printable(query), "'", suggestName(ranks, query),
       report.hasGraph ? ""
                       : "\n  A plan keeps only the nodes that it stores; give "
                         "the graph to ask about the others");
}

} // namespace dagplan::report
