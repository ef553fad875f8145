#include "tests/simulation/inspector.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "server/store/instance_table.h"
#include "server/store/run_list.h"
#include "server/store/run_table.h"
#include "tests/crash/shop.h"

namespace surefoot::simulation {

std::vector<std::string> Inspector::CheckCommit() {
  std::vector<std::string> broken;
  const absl::Status asked = truth_.Query(
      "SELECT min(id) FROM runs WHERE idle_since IS NULL GROUP BY instance HAVING count(*) > 1", {},
      [&](const server::Row& row) {
        broken.push_back("a second run began beside " + row.String(0));
      });
  if (!asked.ok()) broken.emplace_back(asked.message());

  // A prediction shows the update that its guard saw.
  const std::vector<server::InstanceHead> heads = ListHeads(truth_, "", "", 100).value();
  for (const server::InstanceHead& head : heads) {
    if (!head.dispatch) continue;
    const std::string step = absl::StrCat(head.dispatch->run_id(), "/", head.dispatch->step());
    if (std::exchange(dispatches_[head.name], step) == step) continue;
    const int64_t update = StoredUpdate(head.name);
    if (head.dispatch->predicted().at("seen").int_value() != update ||
        crash::MakesStepsStale(update)) {
      broken.push_back("the guard was not atomic with the dispatch of " + step);
    }
  }
  return broken;
}

std::map<std::string, int64_t> Inspector::StoredState(const std::string& instance) {
  const server::InstanceHead head = *ReadHead(truth_, instance).value();
  const server::InstanceRows rows = *ReadInstance(truth_, head, nullptr).value();
  std::map<std::string, int64_t> state;
  for (const auto& [name, value] : rows.values) state[name] = value.as_int();
  return state;
}

int64_t Inspector::StoredUpdate(const std::string& instance) {
  return StoredState(instance).try_emplace("update", 1).first->second;
}

std::vector<v1::Run> Inspector::StoredRuns(const std::string& instance) {
  const server::InstanceId id = ReadHead(truth_, instance).value()->id;
  std::vector<v1::Run> runs = ListRunHeaders(truth_, {.instance = id}, "", INT32_MAX).value();
  for (v1::Run& run : runs) {
    server::RunReader reader(run.id(), {.bytes = INT32_MAX});
    while (reader.ReadMore(truth_).value() == server::Progress::kSome) continue;
    run = *reader.run();
  }
  return runs;
}

}  // namespace surefoot::simulation
