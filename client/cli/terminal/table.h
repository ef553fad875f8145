#pragma once

#include <string>
#include <vector>

#include "client/cli/terminal/console.h"

namespace surefoot::cli {

// Rows in aligned columns. A column that is empty in every row is left out.
class Table {
 public:
  // With no headings there is no heading line, and any number of columns.
  explicit Table(std::vector<std::string> headings = {});

  void Row(std::vector<Span> cells);

  // Adds a line below the last row, from the start of `column`. It widens no column.
  void Remark(int column, Span text);

  // Continues the last row's cell in `column` with `lines`, of which the first replaces it.
  void Fill(int column, const std::vector<std::string>& lines);

  bool empty() const { return lines_.empty(); }
  void Print(Stream& stream) const;

 private:
  struct Line {
    std::vector<Span> cells;
    bool remark = false;
  };

  std::vector<int> ColumnWidths() const;

  std::vector<std::string> headings_;
  std::vector<Line> lines_;
  size_t last_row_ = 0;
};

}  // namespace surefoot::cli
