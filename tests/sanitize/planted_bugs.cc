// planted_bugs race|use-after-free|overflow: misuses the server's own code, so that
// `./dev test sanitize` can show that each sanitizer is awake, and sees into that code.

#include <limits>
#include <memory>
#include <string>
#include <thread>

#include "server/base/event_loop.h"
#include "server/instances/instance.h"

namespace surefoot::server {
namespace {

// Timers belong to the loop's thread. Post takes the loop's lock, which must not hide the race.
void Race() {
  EventLoop loop;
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
  InstanceWrite write;
  write.head.state_revision = std::numeric_limits<int64_t>::max();
  AddChanges({Change{}}, World(), write);
}

}  // namespace
}  // namespace surefoot::server

int main(int argc, char** argv) {
  const std::string bug = argc == 2 ? argv[1] : "";
  if (bug == "race") surefoot::server::Race();
  if (bug == "use-after-free") surefoot::server::UseAfterFree();
  if (bug == "overflow") surefoot::server::Overflow();
}
