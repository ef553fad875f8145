#include "client/cli/scenarios/report_formats.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "client/cli/terminal/table.h"
#include "planner/base/times.h"
#include "planner/expressions/text.h"

namespace surefoot::cli {
namespace {

using CaseIterator = google::protobuf::RepeatedPtrField<CaseReport>::const_iterator;

std::string XmlText(const std::string& text) {
  return absl::StrReplaceAll(Printable(text), {{"&", "&amp;"},
                                               {"<", "&lt;"},
                                               {">", "&gt;"},
                                               {"\"", "&quot;"},
                                               {"\uFFFE", "\\ufffe"},
                                               {"\uFFFF", "\\uffff"}});
}

double SecondsOf(const CaseReport& report) {
  return absl::ToDoubleSeconds(ReadDuration(report.duration()));
}

std::string XmlTotals(CaseIterator first, CaseIterator last) {
  int failures = 0;
  int errors = 0;
  double seconds = 0;
  for (auto report = first; report != last; ++report) {
    if (!report->passed()) ++(report->error().empty() ? failures : errors);
    seconds += SecondsOf(*report);
  }
  return absl::StrFormat(R"(tests="%d" failures="%d" errors="%d" time="%.3f")", last - first,
                         failures, errors, seconds);
}

std::string XmlCase(const CaseReport& report) {
  const std::string opening =
      absl::StrFormat(R"(    <testcase classname="%s" name="%s" file="%s" line="%d" time="%.3f")",
                      XmlText(report.role()), XmlText(report.name()), XmlText(report.filename()),
                      report.line(), SecondsOf(report));
  if (report.passed()) return opening + "/>\n";

  std::vector<std::string> lines;
  if (!report.error().empty()) lines.push_back(report.error());
  for (const Mismatch& mismatch : report.mismatches()) {
    lines.push_back(absl::StrCat(mismatch.key(), ": expected ", mismatch.expected(), ", actual ",
                                 mismatch.actual()));
  }
  lines.insert(lines.end(), report.details().begin(), report.details().end());
  std::string body;
  for (const std::string& line : lines) absl::StrAppend(&body, XmlText(line), "\n");
  const char* element = report.error().empty() ? "failure" : "error";
  return absl::StrFormat("%s>\n      <%s message=\"%s\">%s</%s>\n    </testcase>\n", opening,
                         element, XmlText(lines.empty() ? "" : lines.front()), body, element);
}

}  // namespace

void PrintCase(const CaseReport& report) {
  const std::string title = absl::StrCat(report.role(), ": ", report.name());
  if (report.passed()) {
    Out().Line({{"ok    ", Style::kGood}, title});
    return;
  }
  Out().Line({{"FAIL  ", Style::kBad},
              {title, Style::kBold},
              {absl::StrCat(" (", report.filename(), ":", report.line(), ")"), Style::kDim}});
  const char* const margin = "    ";
  Table table;
  for (const Mismatch& mismatch : report.mismatches()) {
    table.Row(
        {margin, mismatch.key(), {"expected", Style::kDim}, {mismatch.expected(), Style::kGood}});
    table.Row({margin, "", {"actual", Style::kDim}, {mismatch.actual(), Style::kBad}});
  }
  table.Print(Out());
  if (!report.error().empty()) Out().Line({margin, "  ", {"error: ", Style::kBad}, report.error()});
  for (const std::string& detail : report.details()) {
    Out().Line({margin, "  ", {detail, Style::kDim}});
  }
  Out().Line();
}

std::string ToJUnit(const TestReport& report) {
  const auto end = report.cases().end();
  std::string xml = absl::StrFormat("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n",
                                    XmlTotals(report.cases().begin(), end));
  for (auto first = report.cases().begin(); first != end;) {
    const auto last = std::find_if(
        first, end, [&](const CaseReport& other) { return other.filename() != first->filename(); });
    absl::StrAppendFormat(&xml, "  <testsuite name=\"%s\" %s>\n", XmlText(first->filename()),
                          XmlTotals(first, last));
    for (; first != last; ++first) xml += XmlCase(*first);
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

}  // namespace surefoot::cli
