#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "absl/random/random.h"
#include "client/cpp/src/mirror.h"
#include "client/cpp/src/recovery.h"
#include "surefoot/agent.h"

namespace surefoot::client {

// An attached agent's runs, and recovery between them. One thread at a time.
class Session {
 public:
  Session(Client client, v1::Role role, Binding binding, DoubtHook on_doubt);

  // Creates or loads the instance. Comes before everything else.
  absl::Status Open(const std::string& instance, const Objects& objects);

  // The result's state is left for FillState, as most callers do not want it.
  absl::StatusOr<v1::RunResult> Run(v1::RunMode mode, const RunOptions& options);
  void FillState(v1::RunResult& result) const;
  absl::StatusOr<v1::Plan> Plan(const v1::PlanOptions& options, const State& what_if,
                                const std::stop_token& stop);
  absl::Status Refresh(const DoubtHook& hook = nullptr);
  absl::Status AddObjects(const Objects& objects);

  const Client& client() const { return client_; }
  const v1::Role& role() const { return role_; }
  const std::string& instance() const { return instance_; }
  const Mirror& mirror() const { return mirror_; }
  // The latest Run began a body.
  bool ran_body() const { return ran_body_; }

 private:
  absl::StatusOr<v1::RunResult> RunOnce(v1::RunMode mode, const RunOptions& options);

  Client client_;
  v1::Role role_;
  Binding binding_;
  DoubtHook on_doubt_;
  Mirror mirror_;
  std::string instance_;
  std::optional<Recovery> recovery_;
  std::string etag_;
  absl::BitGen random_;
  bool ran_body_ = false;
  bool accepted_ = false;  // The service took up the latest Start.
};

}  // namespace surefoot::client
