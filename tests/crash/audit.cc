#include "tests/crash/audit.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tests/crash/shop.h"

namespace surefoot::crash {
namespace {

using StepId = std::pair<std::string, int64_t>;

StepId StepOf(const Entry& entry) { return {entry.Text("run"), entry.Int("step")}; }

class Auditor {
 public:
  Auditor(std::span<const v1::Run> runs, Findings& findings) : findings_(findings) {
    for (const v1::Run& run : runs) {
      runs_.insert(run.id());
      for (const v1::StepResult& row : run.steps()) rows_[{run.id(), row.step()}] = &row;
    }
  }

  void Take(const Entry& entry) {
    const std::string& event = entry.event;
    if (event == "start") stream_ = {.request = entry.Text("request")};
    if (event == "start" || event == "answer") stream_.update_due = floors_["update"];
    if (event == "started") OnStarted(entry);
    if (event == "body") OnBody(entry);
    if (event == "result") OnResult(entry);
    if (event == "closed") OnClosed(entry);
    if (event == "stored" || event == "read") OnValues(entry);
    if (event == "blow") OnBlow(entry);
    if (event == "error") findings_.errors.push_back(entry.line);
  }

  void Conclude() {
    for (const auto& [step, row] : rows_) CheckRow(step, *row);
    CheckKeys();
    for (const auto& [action, order] : orders_done_) {
      if (last_read_[action] == order) continue;
      findings_.lost.push_back(absl::StrCat("`", action, "` has dealt with order ", order,
                                            ", but the store says ", last_read_[action]));
    }
    for (const auto& [step, blow] : cut_off_) findings_.hits.insert(blow);
  }

 private:
  // The agent's latest stream.
  struct Stream {
    std::string request;
    std::string run;
    bool replay = false;
    int64_t update_due = 0;      // The next guard must see this update, or a later one.
    const Entry* out = nullptr;  // A body whose result has not been acknowledged.
  };

  void OnStarted(const Entry& entry) {
    stream_.run = entry.Text("run");
    stream_.replay = entry.Int("replay") != 0;
    findings_.replays += stream_.replay;
    if (stream_.request.empty()) return;
    if (!runs_.contains(stream_.run)) Lost("the store has no such run", entry);
    const auto earlier = spent_requests_.find(stream_.request);
    if (earlier != spent_requests_.end() && earlier->second != stream_.run) {
      Twice("the request id had a run already", entry);
    }
  }

  void OnBody(const Entry& entry) {
    ++findings_.bodies;
    stream_.out = &entry;
    spent_requests_.emplace(stream_.request, stream_.run);
    if (!bodies_.emplace(StepOf(entry), &entry).second) Twice("this dispatch ran before", entry);
    if (stream_.replay) Twice("a replay dispatched a body", entry);
    const v1::StepResult* row = RowOf(entry);
    if (row == nullptr || row->idempotency_key() != entry.Text("key")) {
      Twice("the store has no such dispatch", entry);
    }
    const int64_t seen = entry.Int("seen");
    if (seen < stream_.update_due || MakesStepsStale(seen)) Lost("a guard missed an update", entry);

    const std::string action = entry.Text("action");
    if (action == kIdempotentAction || entry.Int("effect") == 0) return;
    const int64_t order = entry.Int("order");
    const int64_t previous = std::exchange(orders_done_[action], order);
    if (order <= previous) Twice("the order was dealt with before", entry);
    if (order > previous + 1) Lost("an order was skipped", entry);
  }

  void OnResult(const Entry& entry) {
    ++findings_.results;
    if (stream_.out != nullptr && StepOf(*stream_.out) == StepOf(entry)) {
      cut_off_.erase(StepOf(entry));
      stream_.out = nullptr;
    }
    const v1::StepResult* row = RowOf(entry);
    const bool refused = entry.Text("status") == "STEP_STATUS_PRECONDITION_STALE" ||
                         entry.Text("status") == "STEP_STATUS_SKIPPED";
    // A run that only refuses steps is idle, and need not be stored.
    if (refused && !runs_.contains(entry.Text("run"))) return;
    if (row == nullptr) return Lost("the store has no such result", entry);
    if (entry.Text("status") == "STEP_STATUS_IN_DOUBT" && row->resolved()) return;
    if (entry.Text("status") != v1::StepStatus_Name(row->status()) ||
        entry.Text("output") != row->output()) {
      Lost("the stored result differs", entry);
    }
  }

  void OnClosed(const Entry& entry) {
    stream_.out = nullptr;
    if (entry.Text("reason") == "OK") spent_requests_.emplace(stream_.request, stream_.run);
    findings_.fenced += entry.Text("reason") == "RUN_INTERRUPTED";
  }

  void OnValues(const Entry& entry) {
    const bool read = entry.event == "read";
    findings_.measurements += !read && entry.fields.contains("measured");
    findings_.updates += !read && entry.fields.contains("update");
    for (const auto& [variable, text] : entry.fields) {
      const int64_t value = entry.Int(variable);
      const int64_t floor = std::exchange(floors_[variable], value);
      if (!read) continue;
      last_read_[variable] = value;
      if (value < floor) Lost(absl::StrCat("`", variable, "` was ", floor), entry);
    }
  }

  void OnBlow(const Entry& entry) {
    if (stream_.out == nullptr) return;
    const std::string replica = entry.Text("replica");
    if (replica.empty() || replica == stream_.out->Text("replica")) {
      cut_off_.emplace(StepOf(*stream_.out), entry.Int("id"));
    }
  }

  void CheckRow(const StepId& step, const v1::StepResult& row) {
    findings_.resolutions += row.resolved();
    const auto body = bodies_.find(step);
    const bool ran = body != bodies_.end();
    const bool effect = ran && body->second->Int("effect") != 0;
    bool agrees = !ran;
    if (row.status() == v1::STEP_STATUS_EXECUTED) agrees = effect;
    if (row.status() == v1::STEP_STATUS_ACTION_FAILED) agrees = ran && !effect;
    if (row.status() == v1::STEP_STATUS_IN_DOUBT) agrees = row.action() == kIdempotentAction;
    if (agrees) return;
    findings_.lost.push_back(absl::StrCat(
        "step ", step.second, " of run ", step.first, " is ", v1::StepStatus_Name(row.status()),
        ", but the ledger has ", ran ? body->second->line : "no such body"));
  }

  // A key is passed from dispatch to dispatch until one is executed, which the shop's reports
  // confirm at once. So an action has no more open keys than one plan makes calls of it.
  void CheckKeys() {
    std::map<std::string, std::map<std::string, int>> outcomes;  // By action and key.
    std::map<std::tuple<std::string, int, std::string>, int> calls_in_plan;
    std::map<std::string, int> most_calls;  // By action.
    for (const auto& [step, row] : rows_) {
      if (row->idempotency_key().empty()) continue;
      const int calls = ++calls_in_plan[{step.first, row->plan(), row->action()}];
      most_calls[row->action()] = std::max(most_calls[row->action()], calls);
      outcomes[row->action()][row->idempotency_key()] += row->status() == v1::STEP_STATUS_EXECUTED;
    }
    for (const auto& [action, keys] : outcomes) {
      int open = 0;
      for (const auto& [key, count] : keys) {
        if (count > 1) findings_.twice.push_back("the key " + key + " was executed twice");
        if (count == 0 && ++open > most_calls[action])
          findings_.lost.push_back("a key was dropped, near " + key);
      }
    }
  }

  const v1::StepResult* RowOf(const Entry& entry) const {
    const auto found = rows_.find(StepOf(entry));
    return found == rows_.end() ? nullptr : found->second;
  }

  void Lost(const std::string& why, const Entry& entry) {
    findings_.lost.push_back(why + ": " + entry.line);
  }
  void Twice(const std::string& why, const Entry& entry) {
    findings_.twice.push_back(why + ": " + entry.line);
  }

  Findings& findings_;
  std::set<std::string> runs_;
  std::map<StepId, const v1::StepResult*> rows_;

  Stream stream_;
  std::map<StepId, const Entry*> bodies_;
  std::map<std::string, std::string> spent_requests_;  // With their runs.
  std::map<std::string, int64_t> orders_done_;         // By action.
  std::map<std::string, int64_t> floors_;              // The least that each variable may be.
  std::map<std::string, int64_t> last_read_;
  std::map<StepId, int64_t> cut_off_;  // Bodies, with the first kill that came while they were out.
};

}  // namespace

void Audit(std::span<const Entry> ledger, std::span<const v1::Run> runs, Findings& findings) {
  Auditor auditor(runs, findings);
  for (const Entry& entry : ledger) auditor.Take(entry);
  auditor.Conclude();
}

}  // namespace surefoot::crash
