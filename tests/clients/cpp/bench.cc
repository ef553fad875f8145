// An agent for bench.py, which explains the arguments: client_bench WAY STEPS RUNS CELL
#include <cstdlib>
#include <ctime>
#include <iostream>

#include "grpcpp/client_context.h"
#include "grpcpp/create_channel.h"
#include "surefoot/bind.h"
#include "surefoot/v1/planner_service.grpc.pb.h"

namespace surefoot::client {
namespace {

struct Counter {
  int64_t count = 0;
  std::map<std::string, int64_t> load;
  std::string cell;

  void Tick() {
    ++count;
    if (!cell.empty()) load[cell] = count;
  }
};

bool ThinkOnStubs(v1::PlannerService::Stub& stub, const v1::ThinkRequest& start, Counter& counter,
                  std::string& etag) {
  grpc::ClientContext context;
  const auto stream = stub.Think(&context);
  v1::ThinkRequest request = start;
  request.mutable_message()->mutable_start()->set_state_etag(etag);
  stream->Write(request);
  bool success = false;
  for (v1::ThinkResponse response; stream->Read(&response);) {
    const v1::ServiceMessage& message = response.message();
    if (message.has_measure()) {
      request.mutable_message()->mutable_measurement();
      stream->Write(request);
    } else if (message.has_run_action()) {
      counter.Tick();
      v1::ActionResult& result = *request.mutable_message()->mutable_action_result();
      result.set_step(message.run_action().step());
      result.set_outcome(v1::OUTCOME_SUCCEEDED);
      (*result.mutable_state())["count"].set_int_value(counter.count);
      if (!counter.cell.empty()) {
        (*result.mutable_state())["load[" + counter.cell + "]"].set_int_value(counter.count);
      }
      stream->Write(request);
    } else if (message.has_result()) {
      success = message.result().success();
      etag = message.state_etag();
    }
  }
  return stream->Finish().ok() && success;
}

int Measure(bool library, int steps, int runs, const std::string& cell) {
  Counter counter{.cell = cell};
  Agent agent = Bind(counter)
                    .Field("count", &Counter::count)
                    .Field("load", &Counter::load)
                    .Action("tick", &Counter::Tick)
                    .Attach(Client::Connect().value(), {.role = RoleName{"Counter"}})
                    .value();
  v1::Step tick;
  tick.set_action("tick");
  const RunOptions options{.steps = std::vector(steps, tick)};

  const auto stub = v1::PlannerService::NewStub(
      grpc::CreateChannel(std::getenv("SUREFOOT_SERVER"), grpc::InsecureChannelCredentials()));
  v1::ThinkRequest opening;
  v1::Start& start = *opening.mutable_message()->mutable_start();
  start.set_instance(agent.instance());
  start.set_omit_final_state(true);
  start.mutable_steps()->mutable_steps()->Add(options.steps->begin(), options.steps->end());
  std::string etag;

  std::clock_t before = 0;
  for (int run = -runs; run < runs; ++run) {
    if (run == 0) before = std::clock();
    if (!(library ? agent.Think(options).ok() : ThinkOnStubs(*stub, opening, counter, etag)))
      return 1;
  }
  std::cout << static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC << '\n';
  return 0;
}

}  // namespace
}  // namespace surefoot::client

int main(int /*argc*/, char** argv) {
  return surefoot::client::Measure(argv[1] == std::string("library"), std::stoi(argv[2]),
                                   std::stoi(argv[3]), argv[4]);
}
