#include "client/cli/graph/diagrams.h"
#include "client/cli/graph/role_graph.h"
#include "client/cli/offline/commands.h"
#include "client/cli/offline/search.h"
#include "client/cli/terminal/console.h"
#include "client/cli/terminal/interrupt.h"
#include "planner/base/error.h"

namespace surefoot::cli {

Outcome DrawGraph(const Invocation& invocation) {
  const absl::StatusOr<Searched> searched = SearchFiles(invocation);
  SUREFOOT_TRY(searched.status());
  const Graph graph =
      BuildGraph(searched->state, *searched->goals, searched->plan, invocation.graph_detail);
  if (invocation.json) {
    Out().Json(graph);
  } else {
    Out().Document(invocation.graph_format == GraphFormat::kDot ? ToDot(graph) : ToMermaid(graph));
  }
  // A blocked goal is what the picture is there to show, and no failure to draw it.
  return Interrupted() ? Exit::kInterrupted : Exit::kFine;
}

}  // namespace surefoot::cli
