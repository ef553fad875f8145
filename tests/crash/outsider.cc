#include "tests/crash/outsider.h"

#include <algorithm>
#include <random>
#include <utility>

#include "absl/time/clock.h"
#include "tests/crash/agent.h"
#include "tests/crash/link.h"
#include "tests/crash/shop.h"
#include "tests/support/process.h"

namespace surefoot::crash {
namespace {

using testing::Eventually;

void EnterUpdateRead(Link& link, const v1::Instance& instance) {
  link.ledger().Write("read update=", instance.state().at("update").int_value());
}

bool ComeToRest(Link& link) {
  const std::optional<v1::Instance> instance = Look(link);
  if (!instance || !instance->run_id().empty()) return false;
  EnterUpdateRead(link, *instance);
  ResolveDoubts(link, *instance);
  return std::ranges::all_of(instance->doubts(), &v1::Doubt::idempotent);
}

std::optional<std::vector<v1::Run>> ReadRuns(Link& link) {
  std::vector<v1::Run> runs;
  v1::ListRunsRequest list;
  list.set_instance(link.instance());
  do {
    const auto page = link.Call(&v1::RunService::Stub::ListRuns, list);
    if (!page) return std::nullopt;
    for (const v1::Run& header : page->runs()) {
      v1::GetRunRequest get;
      get.set_run_id(header.id());
      const auto whole = link.Call(&v1::RunService::Stub::GetRun, get);
      if (!whole) return std::nullopt;
      runs.push_back(whole->run());
    }
    list.set_page_token(page->next_page_token());
  } while (!list.page_token().empty());
  return runs;
}

}  // namespace

bool OpenShops(const Site& site) {
  v1::PutRoleRequest put;
  put.mutable_source()->set_text(kShop);
  for (int instance = 0; instance < kInstances; ++instance) {
    Link link(site, instance);
    v1::CreateInstanceRequest create;
    create.set_name(link.instance());
    create.set_role("Shop");
    if (!link.Call(&v1::RoleService::Stub::PutRole, put) ||
        !link.Call(&v1::InstanceService::Stub::CreateInstance, create)) {
      return false;
    }
  }
  return true;
}

// Calls are patient, since an update that was given up on could land after the next one.
void Meddle(const std::stop_token& stop, const Site& site, int instance, uint64_t seed) {
  Link link(site, instance);
  std::mt19937_64 random(seed);
  for (int64_t update = 1; !stop.stop_requested();) {
    link.Use(static_cast<int>(random() % site.replicas));
    const std::optional<v1::Instance> before = link.Get();
    if (!before) continue;
    EnterUpdateRead(link, *before);
    if (link.Update("update", ++update)) link.ledger().Write("stored update=", update);
    if (!before->run_id().empty() && random() % 40 == 0) {
      v1::CancelRunRequest cancel;
      cancel.set_run_id(before->run_id());
      link.Call(&v1::RunService::Stub::CancelRun, cancel);
    }
    absl::SleepFor(absl::Milliseconds(random() % (MakesStepsStale(update) ? 10 : 50)));
  }
}

bool CanWriteAll(const Site& site, int replica, int64_t probe) {
  for (int instance = 0; instance < kInstances; ++instance) {
    Link link(site, instance);
    link.Use(replica, kLease);
    if (!Eventually([&] { return link.Update("probe", probe); })) return false;
  }
  return true;
}

std::optional<std::vector<v1::Run>> CloseBooks(const Site& site, int instance) {
  Link link(site, instance);
  std::optional<std::vector<v1::Run>> runs;
  Eventually([&] {
    if (ComeToRest(link)) runs = ReadRuns(link);
    return runs.has_value();
  });
  return runs;
}

}  // namespace surefoot::crash
