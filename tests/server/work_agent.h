#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "surefoot/v1/work.pb.h"
#include "tests/server/rig.h"

namespace surefoot::server {

// The agent's end of a Work stream.
class WorkAgent {
 public:
  explicit WorkAgent(Rig& rig) : rig_(rig), rpc_(rig.Open("Work", "")) {}

  // Sends a packet, in text format, if there is one. Runs until idle, and returns what has arrived:
  // each frame as its channel and a word or two, as in `-1 assign a; -1 end OK`.
  std::string Exchange(const std::string& packet = "");
  // The same for one frame.
  std::string Say(int64_t channel, const std::string& frame);

  // Takes up assignments and answers their runs until nothing more comes. Returns the bodies that
  // ran, as in `a.charge b.charge`.
  std::string Work();

  // Changes the result of a body, which is a success with the predicted values. Returns false to
  // leave it unanswered.
  std::function<bool(const v1::RunAction&, v1::ActionResult&)> body;

  FakeRpc& rpc() { return *rpc_; }
  int packets() const { return packets_; }
  const std::string& last_run_id() const { return last_run_id_; }
  const v1::Assignment& last_assignment() const { return last_assignment_; }

 private:
  Rig& rig_;
  const std::shared_ptr<FakeRpc> rpc_;
  std::vector<v1::ServiceFrame> unanswered_;
  std::map<int64_t, std::string> instances_;
  int packets_ = 0;
  std::string last_run_id_;
  v1::Assignment last_assignment_;
};

// As in `WAITING`.
std::string StatusOf(Rig& rig, const std::string& instance = "a");

}  // namespace surefoot::server
