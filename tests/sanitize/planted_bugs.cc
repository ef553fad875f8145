// planted_bugs race|use-after-free|overflow: misuses the server's own code, so that
// `./dev test sanitize` can show that each sanitizer is awake, and sees into that code.

#include <limits>
#include <memory>
#include <string>
#include <thread>

#include "server/base/event_loop.h"
#include "server/instances/edit.h"

namespace surefoot::server {
namespace {

// Timers belong to the loop's thread. Post takes the loop's lock, which must not hide the race.
void Race() {
  const SystemRuntime runtime;
  EventLoops loops(runtime);
  EventLoop& loop = loops.Add(EventLoop::Round::kAllPosted);
  const auto set_timer = [&] {
    loop.Post([] {});
    loop.After(absl::Hours(1), [] {});
  };
  const std::jthread one(set_timer);
  const std::jthread other(set_timer);
}

void UseAfterFree() {
  auto head = std::make_unique<InstanceHead>();
  const InstanceHead& gone = *head;
  head.reset();
  EtagOf(gone);
}

void Overflow() {
  v1::StoredRole stored;
  stored.mutable_role()->set_name("Empty");
  const RolePtr role = RoleVersion::Load(stored).value();
  const InstanceHead head = {.revision = std::numeric_limits<int64_t>::max()};
  const Edit edit(Instance::Create(head, role, {}).value());
}

}  // namespace
}  // namespace surefoot::server

int main(int argc, char** argv) {
  const std::string bug = argc == 2 ? argv[1] : "";
  if (bug == "race") surefoot::server::Race();
  if (bug == "use-after-free") surefoot::server::UseAfterFree();
  if (bug == "overflow") surefoot::server::Overflow();
}
