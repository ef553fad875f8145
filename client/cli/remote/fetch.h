#pragma once

#include <string>

#include "planner/base/error.h"
#include "surefoot/client.h"

namespace surefoot::cli {

using client::Client;

absl::StatusOr<v1::StoredRole> FetchRole(const Client& client, const std::string& name,
                                         int64_t version = 0);
absl::StatusOr<v1::Instance> FetchInstance(const Client& client, const std::string& name);
absl::StatusOr<v1::Run> FetchRun(const Client& client, const std::string& id);

// Merges every page of a list into one response.
template <typename Response, typename Request>
absl::StatusOr<Response> FetchAllPages(const Client& client, Request request) {
  Response all;
  do {
    const absl::StatusOr<Response> page = client.Call<Response>(request);
    SUREFOOT_TRY(page.status());
    all.MergeFrom(*page);
    request.set_page_token(page->next_page_token());
  } while (!request.page_token().empty());
  all.clear_next_page_token();
  return all;
}

}  // namespace surefoot::cli
