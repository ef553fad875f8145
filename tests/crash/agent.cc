#include "tests/crash/agent.h"

#include <random>
#include <string>
#include <utility>

#include "absl/time/clock.h"
#include "surefoot/v1/planner_service.grpc.pb.h"
#include "tests/crash/link.h"
#include "tests/crash/shopkeeper.h"

namespace surefoot::crash {
namespace {

class Agent {
 public:
  Agent(const Site& site, int instance, uint64_t seed)
      : replicas_(site.replicas),
        link_(site, instance),
        random_(seed),
        shopkeeper_(link_.ledger(), random_()) {}

  void TakeTurn() {
    // Some runs leave a paused replica for another, and some are still there when it wakes.
    const bool impatient = replicas_ > 1 && Below(2) == 0;
    link_.Use(Below(replicas_), impatient ? kLease / 2 : Link::kPatient);
    const std::optional<v1::Instance> instance = Look(link_);
    if (!instance) return;

    const auto [think, start] = shopkeeper_.Open(*instance, link_.replica());
    const std::string reason = think ? Run(&v1::PlannerService::Stub::Think, start)
                                     : Run(&v1::PlannerService::Stub::ExecuteViaHandle, start);
    shopkeeper_.Close(reason);
    if (reason == "STEP_IN_DOUBT") ResolveDoubts(link_, *instance);
    absl::SleepFor(absl::Milliseconds(Below(4)));
  }

 private:
  template <typename Request, typename Response>
  using Opener = std::unique_ptr<grpc::ClientReaderWriter<Request, Response>> (
      v1::PlannerService::Stub::*)(grpc::ClientContext*);

  // Returns the reason with which the stream ended.
  template <typename Request, typename Response>
  std::string Run(Opener<Request, Response> open, const v1::Start& start) {
    v1::PlannerService::Stub stub(link_.channel());
    const std::unique_ptr<grpc::ClientContext> context = link_.NewContext();
    const auto stream = (stub.*open)(context.get());
    Request request;
    *request.mutable_message()->mutable_start() = start;
    stream->Write(request);
    for (Response response; stream->Read(&response);) {
      std::optional<v1::AgentMessage> answer = shopkeeper_.Answer(response.message());
      if (!answer) continue;
      if (answer->has_action_result()) absl::SleepFor(absl::Microseconds(Below(8'000)));
      *request.mutable_message() = *std::move(answer);
      link_.ledger().Write("answer");
      stream->Write(request);
    }
    return link_.Conclude(stream->Finish(), *context);
  }

  int Below(int bound) { return static_cast<int>(random_() % bound); }

  const int replicas_;
  Link link_;
  std::mt19937_64 random_;
  Shopkeeper shopkeeper_;
};

}  // namespace

void WorkAsAgent(const Site& site, int instance, uint64_t seed) {
  Agent agent(site, instance, seed);
  while (true) agent.TakeTurn();
}

std::optional<v1::Instance> Look(Link& link) {
  std::optional<v1::Instance> instance = link.Get();
  if (instance) EnterRead(link.ledger(), *instance);
  return instance;
}

void ResolveDoubts(Link& link, const v1::Instance& instance) {
  for (const v1::ResolveStepRequest& request : Resolutions(link.ledger(), instance)) {
    if (const auto response = link.Call(&v1::RunService::Stub::ResolveStep, request)) {
      EnterResolution(link.ledger(), request, *response);
    }
  }
}

}  // namespace surefoot::crash
