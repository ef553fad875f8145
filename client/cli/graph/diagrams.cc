#include "client/cli/graph/diagrams.h"

#include <map>
#include <set>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "client/cli/terminal/layout.h"
#include "client/cli/terminal/words.h"
#include "planner/expressions/text.h"

namespace surefoot::cli {
namespace {

constexpr int kMostNodesAcross = 12;  // A larger graph is drawn downward.
constexpr int kMostOmittedNames = 60;
constexpr int kMostEdgesToOrder = 1000;
constexpr int kOmittedWidth = 44;

struct Colours {
  const char* name;
  const char* line;
  const char* fill;
};

// Blue and orange stay apart for those who cannot tell green from red.
Colours ColoursOf(Mark mark) {
  if (mark == MARK_PLANNED) return {"planned", "#0b62c4", "#dcecff"};
  if (mark == MARK_BLOCKED) return {"blocked", "#c8400a", "#ffe6d9"};
  return {"other", "#8c959f", "#f6f8fa"};
}

std::vector<std::string> LabelOf(const GraphNode& node) {
  std::vector<std::string> lines = {Abridged(node.name())};
  if (!node.remark().empty()) lines.push_back(Abridged(node.remark()));
  return lines;
}

std::vector<std::string> OmittedLabel(const Graph& graph) {
  std::vector<std::string> names;
  for (const std::string& name : graph.omitted()) {
    if (names.size() < kMostOmittedNames) names.push_back(Abridged(name));
  }
  if (graph.omitted_size() > kMostOmittedNames) names.emplace_back("...");
  std::vector<std::string> lines = WrapList(names, kOmittedWidth);
  lines.insert(lines.begin(), Count(graph.omitted_size(), "action") + " not drawn:");
  return lines;
}

// A line into a condition carries on out of it, so only the second half has an arrowhead.
std::set<std::string> ConditionIds(const Graph& graph) {
  std::set<std::string> ids;
  for (const GraphNode& node : graph.nodes()) {
    if (node.kind() == NODE_KIND_CONDITION) ids.insert(node.id());
  }
  return ids;
}

// Layout programs break a cycle anywhere, which can turn the plan upside down. These are the edges
// that close one when the marked edges are laid first, and they are given the other way round.
std::set<const GraphEdge*> BackwardEdges(const Graph& graph) {
  std::set<const GraphEdge*> backward;
  if (graph.edges_size() > kMostEdgesToOrder) return backward;
  std::multimap<std::string, std::string> laid;
  for (const bool marked : {true, false}) {
    for (const GraphEdge& edge : graph.edges()) {
      if ((edge.mark() != MARK_UNSPECIFIED) != marked) continue;
      std::set<std::string> reached = {edge.to()};
      for (std::vector<std::string> pending = {edge.to()}; !pending.empty();) {
        auto [next, end] = laid.equal_range(pending.back());
        pending.pop_back();
        for (; next != end; ++next) {
          if (reached.insert(next->second).second) pending.push_back(next->second);
        }
      }
      if (reached.contains(edge.from())) {
        backward.insert(&edge);
      } else {
        laid.emplace(edge.from(), edge.to());
      }
    }
  }
  return backward;
}

// Mermaid reads HTML, Markdown, formulas, icons and its own directives inside a label, so all
// punctuation but the harmless is written as character codes.
std::string MermaidLabel(const std::vector<std::string>& lines) {
  const auto escape = [](std::string* out, const std::string& line) {
    for (const char c : line) {
      if (absl::ascii_ispunct(c) && !absl::StrContains(",=/?'", c)) {
        absl::StrAppend(out, "#", static_cast<int>(c), ";");
      } else {
        *out += c;
      }
    }
  };
  return absl::StrCat("\"", absl::StrJoin(lines, "<br>", escape), "\"");
}

std::string DotLabel(const std::vector<std::string>& lines) {
  const auto escape = [](std::string* out, const std::string& line) {
    *out += absl::StrReplaceAll(line, {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}});
  };
  return absl::StrCat("\"", absl::StrJoin(lines, "\\n", escape), "\"");
}

std::string MermaidNode(const GraphNode& node) {
  const std::string label = MermaidLabel(LabelOf(node));
  const char* look = ColoursOf(node.mark()).name;
  if (node.kind() == NODE_KIND_GOAL) {
    return absl::StrFormat("  %s{{%s}}:::%s\n", node.id(), label, look);
  }
  if (node.kind() == NODE_KIND_ACTION) {
    return absl::StrFormat("  %s[%s]:::%s\n", node.id(), label, look);
  }
  return absl::StrFormat("  %s(%s):::%s\n", node.id(), label,
                         node.mark() == MARK_BLOCKED ? look : "condition");
}

std::string DotNode(const GraphNode& node) {
  const Colours colours = ColoursOf(node.mark());
  std::string look = absl::StrFormat(R"(color="%s", fillcolor="%s")", colours.line, colours.fill);
  if (node.kind() == NODE_KIND_GOAL) look += ", shape=hexagon, penwidth=2";
  if (node.kind() == NODE_KIND_CONDITION) {
    look = absl::StrFormat(R"(shape=plaintext, style="", fontsize=11, height=0.2, fontcolor="%s")",
                           node.mark() == MARK_UNSPECIFIED ? "#57606a" : colours.line);
  }
  return absl::StrFormat("  %s [label=%s, %s];\n", node.id(), DotLabel(LabelOf(node)), look);
}

}  // namespace

std::string ToMermaid(const Graph& graph) {
  std::string text = graph.nodes_size() <= kMostNodesAcross ? "flowchart LR\n" : "flowchart TB\n";
  for (const GraphNode& node : graph.nodes()) text += MermaidNode(node);
  if (!graph.omitted().empty()) {
    absl::StrAppend(&text, "  omitted[", MermaidLabel(OmittedLabel(graph)), "]:::condition\n");
  }
  const std::set<std::string> conditions = ConditionIds(graph);
  const std::set<const GraphEdge*> backward = BackwardEdges(graph);
  std::map<Mark, std::vector<int>> edges_by_mark;
  for (int i = 0; i < graph.edges_size(); ++i) {
    const GraphEdge& edge = graph.edges(i);
    const bool plain = conditions.contains(edge.to());
    const bool turned = plain && backward.contains(&edge);  // Mermaid cannot turn an arrow.
    const char* arrow = edge.alternative() ? " -.-> " : " --> ";
    absl::StrAppend(&text, "  ", turned ? edge.to() : edge.from(), plain ? " --- " : arrow,
                    turned ? edge.from() : edge.to(), "\n");
    edges_by_mark[edge.mark()].push_back(i);
  }
  for (const auto& [mark, edges] : edges_by_mark) {
    absl::StrAppendFormat(&text, "  linkStyle %s stroke:%s,stroke-width:%dpx\n",
                          absl::StrJoin(edges, ","), ColoursOf(mark).line,
                          mark == MARK_UNSPECIFIED ? 1 : 3);
  }
  for (const Mark mark : {MARK_PLANNED, MARK_BLOCKED, MARK_UNSPECIFIED}) {
    const Colours colours = ColoursOf(mark);
    absl::StrAppendFormat(&text, "  classDef %s fill:%s,stroke:%s,color:#1f2328\n", colours.name,
                          colours.fill, colours.line);
  }
  return text + "  classDef condition fill:none,stroke:none\n";
}

std::string ToDot(const Graph& graph) {
  std::string text = absl::StrFormat(
      "digraph role {\n"
      "  graph [label=%s, labelloc=t, fontname=Helvetica, rankdir=%s, ranksep=0.25, nodesep=0.3];\n"
      "  node [shape=box, style=filled, fontname=Helvetica, fontsize=12, height=0.35, "
      "margin=\"0.1,0.04\"];\n"
      "  edge [arrowsize=0.7];\n",
      DotLabel({Abridged(graph.role())}), graph.nodes_size() <= kMostNodesAcross ? "LR" : "TB");
  for (const GraphNode& node : graph.nodes()) text += DotNode(node);
  if (!graph.omitted().empty()) {
    absl::StrAppendFormat(&text, "  omitted [label=%s, style=dashed, fontsize=10, color=\"%s\"];\n",
                          DotLabel(OmittedLabel(graph)), ColoursOf(MARK_UNSPECIFIED).line);
  }
  const std::set<std::string> conditions = ConditionIds(graph);
  const std::set<const GraphEdge*> backward = BackwardEdges(graph);
  for (const GraphEdge& edge : graph.edges()) {
    const bool turned = backward.contains(&edge);
    const char* arrow = turned ? "back" : "forward";
    absl::StrAppendFormat(&text, "  %s -> %s [dir=%s, color=\"%s\"%s%s];\n",
                          turned ? edge.to() : edge.from(), turned ? edge.from() : edge.to(),
                          conditions.contains(edge.to()) ? "none" : arrow,
                          ColoursOf(edge.mark()).line,
                          edge.mark() == MARK_UNSPECIFIED ? "" : ", penwidth=2.2, weight=4",
                          edge.alternative() ? ", style=dashed" : "");
  }
  return text + "}\n";
}

}  // namespace surefoot::cli
