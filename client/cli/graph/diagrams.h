// A graph in the languages of Mermaid and Graphviz. Names appear only inside quoted labels.

#pragma once

#include <string>

#include "client/cli/reports.pb.h"

namespace surefoot::cli {

std::string ToMermaid(const Graph& graph);
std::string ToDot(const Graph& graph);

}  // namespace surefoot::cli
