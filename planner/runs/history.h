// A run's record, as results, messages and text.

#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/strings/string_view.h"
#include "planner/base/copy_on_write.h"
#include "planner/runs/calls.h"
#include "surefoot/v1/stream.pb.h"

namespace surefoot {

// Longer error messages from bodies are cut.
inline constexpr size_t kMaxMessageBytes = 4 << 10;

// The row without its output, drift, message and times.
v1::StepResult Brief(const v1::StepResult& row);

// The rows of a RunResult. The result must fit one message however long the run was, so past
// the first MiB rows are brief. Copies share their rows.
class ResultRows {
 public:
  explicit ResultRows(v1::RunMode mode) : mode_(mode) {}

  // Takes the row if a result of this mode lists it.
  void Add(const v1::StepResult& row);
  void WriteTo(v1::RunResult& result) const;

 private:
  using Page = std::vector<std::shared_ptr<const v1::StepResult>>;

  v1::RunMode mode_;
  absl::InlinedVector<CopyOnWrite<Page>, 1> pages_;
  size_t bytes_ = 0;
};

// The messages that answer a repeated request_id. `run` has ended, and has its plans and steps.
std::vector<v1::ServiceMessage> Replay(const v1::Run& run);

// `EXECUTED`, without the prefix.
std::string StatusText(v1::StepStatus status);

// At most about `max_bytes` of UTF-8 `text`, cut between characters.
std::string Clipped(absl::string_view text, size_t max_bytes);

}  // namespace surefoot
