#include "tests/crash/ledger.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace surefoot::crash {
namespace {

// Without its ledger the suite could only give wrong verdicts.
void RequireFile(bool fine) {
  if (fine) return;
  std::perror("ledger");
  std::abort();
}

}  // namespace

Entry Entry::Parse(absl::string_view line) {
  Entry entry{.line = std::string(line)};
  for (const absl::string_view word : absl::StrSplit(line, ' ', absl::SkipEmpty())) {
    if (entry.event.empty()) {
      entry.event = std::string(word);
    } else {
      const std::pair<std::string, std::string> field = absl::StrSplit(word, '=');
      entry.fields.insert(field);
    }
  }
  return entry;
}

std::string Entry::Text(const std::string& field) const {
  const auto found = fields.find(field);
  return found == fields.end() ? "" : found->second;
}

int64_t Entry::Int(const std::string& field) const {
  int64_t number = 0;
  return absl::SimpleAtoi(Text(field), &number) ? number : 0;
}

Ledger::Ledger(const std::string& path)
    : file_(open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600)) {
  RequireFile(file_ >= 0);
}

Ledger::~Ledger() { close(file_); }

int64_t Ledger::size() const {
  struct stat status{};
  RequireFile(fstat(file_, &status) == 0);
  return status.st_size;
}

std::optional<Entry> Ledger::Last(const std::string& prefix) const {
  const std::string text = ReadFrom(0);
  absl::string_view rest = text;
  for (size_t start = 0; (start = rest.rfind("\n" + prefix)) != absl::string_view::npos;) {
    absl::string_view line = rest.substr(start + 1);
    line = line.substr(0, line.find('\n'));
    if (absl::ConsumeSuffix(&line, ";")) return Entry::Parse(line);
    rest = rest.substr(0, start);
  }
  return std::nullopt;
}

const std::vector<Entry>& Ledger::Entries() {
  std::string text = ReadFrom(parsed_bytes_);
  text.resize(text.rfind(';') + 1);
  parsed_bytes_ += std::ssize(text);
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    if (absl::ConsumeSuffix(&line, ";")) entries_.push_back(Entry::Parse(line));
  }
  return entries_;
}

void Ledger::Append(const std::string& text) const {
  RequireFile(write(file_, text.data(), text.size()) == std::ssize(text));
}

std::string Ledger::ReadFrom(int64_t offset) const {
  std::string text(size() - offset, '\0');
  RequireFile(pread(file_, text.data(), text.size(), offset) == std::ssize(text));
  return text;
}

}  // namespace surefoot::crash
