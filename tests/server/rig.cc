#include "tests/server/rig.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <thread>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "planner/base/error.h"
#include "server/services/janitor.h"
#include "server/services/requests.h"

namespace surefoot::server {

Rig::Rig(TestStore& store, Options options) : options_(std::move(options)) {
  std::unique_ptr<TestConnection> database = store.Connect();
  database_ = database.get();
  store_ = Store::Create(std::move(database), loops_, loop_).value();
  backend_ = std::make_unique<Backend>(options_, runtime_, loop_, *store_, metrics_);
  routes_ = MakeRoutes(*backend_, health_);
  EXPECT_EQ(StartJanitor(*backend_, health_), absl::OkStatus());
  RunUntilIdle();
}

// The calls are let go of, to free their memory, but the store hears nothing of it.
Rig::~Rig() {
  loops_.Stop();
  database_->fault = TestConnection::Fault::kEverythingFails;
  for (const std::weak_ptr<FakeRpc>& opened : opened_) {
    if (const std::shared_ptr<FakeRpc> rpc = opened.lock()) rpc->Cancel();
  }
  RunUntilIdle();
  Advance(kRetriesEnd);
}

std::shared_ptr<FakeRpc> Rig::Open(const std::string& method, const std::string& request,
                                   Scope scope) {
  const Route& route =
      *std::ranges::find(routes_, method, [](const Route& one) { return one.method->name(); });
  auto rpc = std::make_shared<FakeRpc>(*route.method, scope);
  {
    const std::lock_guard lock(mutex_);
    opened_.push_back(rpc);
  }
  if (!request.empty() || !route.method->client_streaming()) rpc->Write(request);
  route.Serve(rpc);
  return rpc;
}

bool Rig::RunRound() {
  bool ran = false;
  for (EventLoop& loop : loops_.all()) ran |= loop.RunRound();
  return ran;
}

void Rig::RunUntilIdle() {
  while (true) {
    // Asked first, because a worker that has just ended may have posted a task.
    const bool workers_idle = backend_->searches.idle() && backend_->offload.idle();
    if (RunRound()) continue;
    if (workers_idle) return;
    std::this_thread::yield();
  }
}

void Rig::Advance(absl::Duration time) {
  runtime_.Advance(time);
  RunUntilIdle();
}

absl::Status Rig::Exchange(const std::string& method, const std::string& request, Scope scope,
                           google::protobuf::Message* response) {
  const std::shared_ptr<FakeRpc> rpc = Open(method, request, scope);
  RunUntilIdle();
  if (!rpc->status() && database_->fault != TestConnection::Fault::kNone) Advance(kRetriesEnd);
  while (const auto taken = rpc->Take()) {
    if (response != nullptr) response->CopyFrom(*taken);
  }
  return rpc->status().value_or(absl::InternalError("the call did not end"));
}

std::string Rig::Try(const std::string& method, const std::string& request, Scope scope) {
  return ReasonOf(Exchange(method, request, scope, nullptr));
}

std::string Rig::PutRole(const std::string& yaml, const std::string& extra, Scope scope) {
  return Try("PutRole", absl::StrCat("source { text: '", absl::CEscape(yaml), "' } ", extra),
             scope);
}

void Rig::Prepare(const std::string& yaml) {
  ASSERT_EQ(PutRole(yaml), "OK");
  const std::string role = Call<v1::ListRolesResponse>("ListRoles", "")->roles(0).role().name();
  ASSERT_EQ(Try("CreateInstance", absl::StrCat("name: 'a' role: '", role, "'")), "OK");
}

v1::Instance Rig::Get(const std::string& name) {
  return Call<v1::GetInstanceResponse>("GetInstance", "name: '" + name + "'").value().instance();
}

std::string Rig::StateOf(const std::string& name) {
  const v1::Instance instance = Get(name);
  std::map<std::string, std::string> sorted;
  for (const auto& [variable, value] : instance.state()) {
    sorted[variable] = ToString(*FromMessage(value));
  }
  return absl::StrJoin(sorted, " ", absl::PairFormatter("="));
}

std::vector<v1::ServiceMessage> Rig::Step(FakeRpc& run, const std::string& message) {
  if (!message.empty()) run.Write(message);
  RunUntilIdle();
  std::vector<v1::ServiceMessage> messages;
  while (const auto taken = run.Take()) {
    v1::ThinkResponse response;
    response.ParseFromString(taken->SerializeAsString());
    messages.push_back(response.message());
  }
  return messages;
}

std::string ReasonOf(const std::optional<absl::Status>& status) {
  if (!status) return "(open)";
  return status->ok() ? "OK" : ErrorInfoOf(*status).reason();
}

}  // namespace surefoot::server
