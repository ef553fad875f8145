// What really happened to one instance, in a file that outlives whoever writes it. Its agent, its
// updater and the killer all append, so the file also puts their doings in one order.
//
// Written before the deed:
//   start     request= replica=     a Start is sent; there may be no request id
//   answer                          a Measurement or an ActionResult is sent
//   blow      id= replica=          the agent, or else that replica, is killed
// The deed itself:
//   body      run= step= action= key= order= seen= effect= replica=
// Written after the server said so:
//   started   run= replay=
//   result    run= step= status= output=     from a stream, a replay or ResolveStep
//   closed    reason=                        the stream has ended
//   stored    VARIABLE=…                     a report was acknowledged
//   read      VARIABLE=…                     by the one writer of those variables
//   error     reason=                        one that no crash explains

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace surefoot::crash {

struct Entry {
  static Entry Parse(absl::string_view line);

  // Empty, or 0, if there is no such field.
  std::string Text(const std::string& field) const;
  int64_t Int(const std::string& field) const;

  std::string line;
  std::string event;
  std::map<std::string, std::string> fields;
};

class Ledger {
 public:
  explicit Ledger(const std::string& path);
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  ~Ledger();

  // Appends one entry. A kill leaves it whole, or as if it had never been written.
  template <typename... Pieces>
  void Write(const Pieces&... pieces) {
    Append(absl::StrCat("\n", pieces..., ";"));
  }

  // Grows with every entry, so it gives numbers that no predecessor has used.
  int64_t size() const;

  // The newest entry that begins with `prefix`.
  std::optional<Entry> Last(const std::string& prefix) const;

  // All entries so far. Each call reads only those that are new.
  const std::vector<Entry>& Entries();

 private:
  void Append(const std::string& text) const;
  std::string ReadFrom(int64_t offset) const;

  int file_;
  std::vector<Entry> entries_;
  int64_t parsed_bytes_ = 0;
};

}  // namespace surefoot::crash
