#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "client/cli/exit.h"
#include "client/cli/invocation.h"
#include "client/cli/remote/scratch_folder.h"
#include "client/cli/terminal/table.h"
#include "planner/runs/error.h"
#include "server/server.h"
#include "surefoot/client.h"

namespace surefoot::cli {

using client::Client;

struct Connection {
  // With a store in place of a server: a private one, on a socket that other users cannot reach.
  std::unique_ptr<ScratchFolder> socket_folder;
  std::unique_ptr<server::Server> private_server;
  Client client;
};

bool IsFileName(const std::string& store);

absl::StatusOr<Connection> Connect(const ServerFlags& flags);

// `error` with a further line on what to do about it on the command line, if there is a way.
absl::Status WithAdvice(const absl::Status& error);

absl::StatusOr<v1::StoredRole> FetchRole(const Client& client, const std::string& name,
                                         int64_t version = 0);
absl::StatusOr<v1::Instance> FetchInstance(const Client& client, const std::string& name);

// Shows a change that the server made: its response with `--json`, and otherwise `sentence`.
Exit Confirm(const Invocation& invocation, const google::protobuf::Message& response,
             const std::string& sentence);

// Shows a list: `response` with `--json`, and otherwise `table`, or the message `if_empty`.
Exit PrintList(const Invocation& invocation, const google::protobuf::Message& response,
               const Table& table, const char* if_empty);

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
