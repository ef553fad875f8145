#include "client/cli/graph/role_graph.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/terminal/plan_view.h"
#include "client/cli/terminal/words.h"
#include "planner/analysis/dependencies.h"
#include "planner/expressions/reads.h"

namespace surefoot::cli {
namespace {

// Past this many edges a drawing is hard to follow.
constexpr int kMostLegibleEdges = 100;
constexpr size_t kMostStepNumbers = 6;

// What the edges cannot show, such as "observes decision; within 72h".
std::string MannerText(const Action& action, const Role& role) {
  std::vector<std::string> parts;
  const auto add_names = [&](const char* key, const std::vector<Assignment>& entries) {
    const auto name = [&](std::string* out, VariableId id) {
      *out += role.vocabulary.variables[id].name;
    };
    if (!entries.empty())
      parts.push_back(key + absl::StrJoin(VariablesAssigned(entries), ", ", name));
  };
  const auto add_time = [&](const char* key, absl::Duration time) {
    if (time > absl::ZeroDuration()) parts.push_back(key + absl::FormatDuration(time));
  };
  add_names("observes ", action.observes);
  add_names("forgets ", action.forgets);
  add_time("within ", action.within);
  add_time("cooldown ", action.cooldown);
  return absl::StrJoin(parts, "; ");
}

// Such as "CONFLICT with warm; when thirst > 50; utility 60".
std::string VerdictText(const v1::GoalVerdict& goal, const std::string& when) {
  std::string text =
      absl::StrCat(ShortName(goal.verdict()), goal.conflicts_with().empty() ? "" : " with ",
                   absl::StrJoin(goal.conflicts_with(), ", "));
  if (!when.empty()) absl::StrAppend(&text, "; ", when);
  if (goal.utility() != 0) absl::StrAppend(&text, "; utility ", NumberText(goal.utility()));
  return text;
}

std::string ObstacleText(const v1::GoalVerdict& goal) {
  if (!goal.waits_for().empty()) return "waiting for " + absl::StrJoin(goal.waits_for(), " or ");
  const v1::Obstacle& obstacle = goal.obstacle();
  switch (obstacle.kind()) {
    case v1::OBSTACLE_KIND_NOT_ESTABLISHED:
      return "no usable action does this";
    case v1::OBSTACLE_KIND_CYCLE:
      return "needs itself";
    case v1::OBSTACLE_KIND_BOUND:
      return obstacle.variable() + " never gets that far";
    case v1::OBSTACLE_KIND_INVARIANT:
      return "would break " + obstacle.invariant();
    default:
      return "";
  }
}

// Nodes are numbered goals first, then actions, then conditions.
class GraphBuilder {
 public:
  GraphBuilder(const State& state, const std::vector<Goal>& goals)
      : role_(state.world().role()), goals_(goals), needs_(FindDependencies(state, goals)) {
    for (const Goal& goal : goals) {
      const int node = AddNode(NODE_KIND_GOAL, goal.name);
      if (goal.when) nodes_[node].set_remark("when " + state.world().Describe(*goal.when));
    }
    for (const Action& action : role_.actions) {
      const int node = AddNode(NODE_KIND_ACTION, action.name);
      nodes_[node].set_remark(MannerText(action, role_));
    }
    for (const Condition& condition : needs_.conditions) {
      AddNode(NODE_KIND_CONDITION, condition.text);
    }
    // So that a blocked chain finds its conditions under the planner's names for them.
    for (int id = 0; id < std::ssize(needs_.conditions); ++id) {
      for (const std::string& spelling : needs_.conditions[id].spellings) {
        nodes_by_name_.insert({{NODE_KIND_CONDITION, spelling}, ConditionNode(id)});
      }
    }
  }

  void MarkPlan(const v1::Plan& plan) {
    std::vector<int> last_step(role_.actions.size());  // Of each action, from 1.
    std::map<int, std::vector<int>> step_numbers;
    for (int step = 1; step <= plan.steps_size(); ++step) {
      const ActionId action = role_.action_ids.at(plan.steps(step - 1).action());
      MarkSupport(ActionNode(action), last_step);
      last_step[action] = step;
      step_numbers[ActionNode(action)].push_back(step);
    }
    for (auto& [node, numbers] : step_numbers) {
      const bool many = numbers.size() > kMostStepNumbers;
      nodes_[node].set_mark(MARK_PLANNED);
      const std::string steps =
          many ? Count(std::ssize(numbers), "step")
               : (numbers.size() == 1 ? "step " : "steps ") + absl::StrJoin(numbers, ", ");
      const std::string& timing = nodes_[node].remark();
      nodes_[node].set_remark(timing.empty() ? steps : absl::StrCat(steps, "; ", timing));
    }
    for (const v1::GoalVerdict& goal : plan.goals()) MarkGoal(goal, last_step);
  }

  Graph Build(GraphDetail detail) const {
    Edges edges = marked_;
    std::vector<bool> drawn(nodes_.size());
    std::vector<int> waiting;
    const auto draw = [&](int node) {
      if (!drawn[node]) waiting.push_back(node);
      drawn[node] = true;
    };
    for (int node = 0; node < std::ssize(nodes_); ++node) {
      const bool always =
          nodes_[node].kind() == NODE_KIND_GOAL || nodes_[node].mark() != MARK_UNSPECIFIED;
      if (always || (detail == GraphDetail::kAll && nodes_[node].kind() == NODE_KIND_ACTION)) {
        draw(node);
      }
    }
    while (!waiting.empty()) {
      const int node = waiting.back();
      waiting.pop_back();
      for (const auto& [source, alternative] : SourcesOf(node, detail)) {
        edges[{source, node}].set_alternative(alternative);
        draw(source);
      }
    }
    return Assemble(edges, drawn);
  }

 private:
  using Edges = std::map<std::pair<int, int>, GraphEdge>;

  int ActionNode(ActionId action) const { return static_cast<int>(goals_.size()) + action; }
  int ConditionNode(int condition) const {
    return ActionNode(static_cast<int>(role_.actions.size())) + condition;
  }
  const std::vector<Need>& NeedsOf(int node) const {
    return node < ActionNode(0) ? needs_.of_goals[node] : needs_.of_actions[node - ActionNode(0)];
  }

  // Returns the node of that kind and name, if there is one already.
  int AddNode(NodeKind kind, const std::string& name) {
    const auto [entry, added] =
        nodes_by_name_.insert({{kind, name}, static_cast<int>(nodes_.size())});
    if (added) {
      GraphNode& node = nodes_.emplace_back();
      node.set_id(absl::StrCat("n", entry->second));
      node.set_kind(kind);
      node.set_name(name);
    }
    return entry->second;
  }

  void MarkEdge(int from, int to, Mark mark) {
    marked_[{from, to}].set_mark(mark);
    nodes_[nodes_[from].kind() == NODE_KIND_CONDITION ? from : to].set_mark(mark);
  }

  // Marks the way to each need of `node` from the latest step that helps with it.
  void MarkSupport(int node, const std::vector<int>& last_step) {
    for (const Need need : NeedsOf(node)) {
      const std::vector<ActionId>& helpers = needs_.conditions[need.condition].helpers;
      const auto latest =
          std::ranges::max_element(helpers, {}, [&](ActionId action) { return last_step[action]; });
      if (latest == helpers.end() || last_step[*latest] == 0) continue;
      MarkEdge(ActionNode(*latest), ConditionNode(need.condition), MARK_PLANNED);
      MarkEdge(ConditionNode(need.condition), node, MARK_PLANNED);
    }
  }

  void MarkGoal(const v1::GoalVerdict& goal, const std::vector<int>& last_step) {
    int node = AddNode(NODE_KIND_GOAL, goal.name());
    const bool reached = IsReached(goal.verdict());
    if (!IsPassedOver(goal.verdict())) nodes_[node].set_mark(reached ? MARK_PLANNED : MARK_BLOCKED);
    nodes_[node].set_remark(VerdictText(goal, nodes_[node].remark()));
    if (reached) return MarkSupport(node, last_step);
    for (const v1::Need& link : goal.obstacle().chain()) {
      if (!link.action().empty()) {
        const int action = AddNode(NODE_KIND_ACTION, link.action());
        if (nodes_[action].mark() == MARK_UNSPECIFIED) nodes_[action].set_mark(MARK_BLOCKED);
        MarkEdge(action, node, MARK_BLOCKED);
        node = action;
      }
      const int condition = AddNode(NODE_KIND_CONDITION, link.condition());
      MarkEdge(condition, node, MARK_BLOCKED);
      node = condition;
    }
    if (!goal.obstacle().chain().empty()) nodes_[node].set_remark(ObstacleText(goal));
  }

  // The nodes from which edges lead to `node`, and whether each is an alternative.
  std::vector<std::pair<int, bool>> SourcesOf(int node, GraphDetail detail) const {
    std::vector<std::pair<int, bool>> sources;
    if (node < ConditionNode(0)) {
      const bool goal = node < ActionNode(0);
      for (const Need need : NeedsOf(node)) {
        const bool open = !needs_.conditions[need.condition].holds;
        if (goal || detail == GraphDetail::kAll || (detail == GraphDetail::kNeeded && open)) {
          sources.emplace_back(ConditionNode(need.condition), need.alternative);
        }
      }
    } else if (const int id = node - ConditionNode(0); id < std::ssize(needs_.conditions)) {
      const Condition& condition = needs_.conditions[id];
      if (detail == GraphDetail::kAll || (detail == GraphDetail::kNeeded && !condition.holds)) {
        for (const ActionId action : condition.helpers) {
          sources.emplace_back(ActionNode(action), false);
        }
      }
    }
    return sources;
  }

  Graph Assemble(const Edges& edges, const std::vector<bool>& drawn) const {
    Graph graph;
    graph.set_role(role_.name);
    for (size_t node = 0; node < nodes_.size(); ++node) {
      if (drawn[node]) {
        *graph.add_nodes() = nodes_[node];
      } else if (nodes_[node].kind() == NODE_KIND_ACTION) {
        graph.add_omitted(nodes_[node].name());
      }
    }
    for (const auto& [ends, look] : edges) {
      GraphEdge& edge = *graph.add_edges() = look;
      edge.set_from(nodes_[ends.first].id());
      edge.set_to(nodes_[ends.second].id());
    }
    return graph;
  }

  const Role& role_;
  const std::vector<Goal>& goals_;
  const Dependencies needs_;
  std::vector<GraphNode> nodes_;
  std::map<std::pair<NodeKind, std::string>, int> nodes_by_name_;
  Edges marked_;
};

}  // namespace

Graph BuildGraph(const State& state, const std::vector<Goal>& goals, const v1::Plan& plan,
                 GraphDetail detail) {
  // The role's `finish` is drawn as a goal is, under a name that no goal has.
  std::vector<Goal> ends = goals;
  if (const std::optional<Expression>& finish = state.world().role().finish) {
    Goal& end = ends.emplace_back(Goal{.name = "finish", .condition = *finish});
    while (std::ranges::count(goals, end.name, &Goal::name) > 0) end.name += "'";
  }
  GraphBuilder builder(state, ends);
  builder.MarkPlan(plan);
  if (detail != GraphDetail::kAuto) return builder.Build(detail);
  for (const GraphDetail attempt : {GraphDetail::kAll, GraphDetail::kNeeded}) {
    Graph graph = builder.Build(attempt);
    if (graph.edges_size() <= kMostLegibleEdges) return graph;
  }
  return builder.Build(GraphDetail::kPlan);
}

}  // namespace surefoot::cli
