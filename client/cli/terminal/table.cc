#include "client/cli/terminal/table.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_split.h"
#include "client/cli/terminal/layout.h"

namespace surefoot::cli {
namespace {

constexpr int kColumnGap = 2;
constexpr int kNarrowestWrap = 24;

void PrintCells(const std::vector<Span>& cells, const std::vector<int>& widths, Stream& stream) {
  std::vector<Span> spans;
  int indent = 0;
  for (size_t column = 0; column + 1 < cells.size(); ++column) {
    if (widths[column] == 0) continue;
    const int width = widths[column] + kColumnGap;
    spans.push_back(cells[column]);
    spans.emplace_back(std::string(width - DisplayWidth(cells[column].text), ' '));
    indent += width;
  }
  // A terminal would continue the last cell under the first.
  std::vector<std::string> lines = {cells.back().text};
  if (const int room = stream.columns() - indent; room >= kNarrowestWrap) {
    lines = WrapWords(absl::StrSplit(cells.back().text, ' '), room);
  }
  for (std::string& line : lines) {
    spans.emplace_back(std::move(line), cells.back().style);
    stream.Line(spans);
    spans = {std::string(indent, ' ')};
  }
}

}  // namespace

Table::Table(std::vector<std::string> headings) : headings_(std::move(headings)) {}

void Table::Row(std::vector<Span> cells) {
  last_row_ = lines_.size();
  lines_.push_back({std::move(cells)});
}

void Table::Remark(int column, Span text) {
  lines_.push_back({std::vector<Span>(column, ""), /*remark=*/true});
  lines_.back().cells.push_back(std::move(text));
}

void Table::Fill(int column, const std::vector<std::string>& lines) {
  const size_t columns = lines_[last_row_].cells.size();
  for (size_t i = 0; i < lines.size(); ++i) {
    if (last_row_ + i == lines_.size()) lines_.push_back({std::vector<Span>(columns, "")});
    lines_[last_row_ + i].cells[column] = lines[i];
  }
}

std::vector<int> Table::ColumnWidths() const {
  std::vector<int> widths(headings_.size());
  for (const Line& line : lines_) {
    widths.resize(std::max(widths.size(), line.cells.size()));
    for (size_t column = 0; column < line.cells.size() && !line.remark; ++column) {
      widths[column] = std::max(widths[column], DisplayWidth(line.cells[column].text));
    }
  }
  for (size_t column = 0; column < headings_.size(); ++column) {
    if (widths[column] > 0) {
      widths[column] = std::max(widths[column], DisplayWidth(headings_[column]));
    }
  }
  return widths;
}

void Table::Print(Stream& stream) const {
  const std::vector<int> widths = ColumnWidths();
  if (!headings_.empty() && !lines_.empty()) {
    std::vector<Span> cells;
    cells.reserve(headings_.size());
    for (size_t column = 0; column < headings_.size(); ++column) {
      cells.push_back(widths[column] > 0 ? Span(headings_[column], Style::kDim) : "");
    }
    PrintCells(cells, widths, stream);
  }
  for (const Line& line : lines_) PrintCells(line.cells, widths, stream);
}

}  // namespace surefoot::cli
