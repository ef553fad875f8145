#include "server/transport/http_server.h"

#include <microhttpd.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace surefoot::server {
namespace {

constexpr unsigned kIdleSeconds = 10;
constexpr unsigned kMostConnections = 2'000;

// A listening socket, or -1.
int ListenOn(const std::string& host, const std::string& port) {
  const addrinfo hints = {.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), port.c_str(), &hints, &found) != 0) return -1;
  int listener = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int yes = 1;
  const int no = 0;
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  setsockopt(listener, IPPROTO_IPV6, IPV6_V6ONLY, &no, sizeof(no));
  if (bind(listener, found->ai_addr, found->ai_addrlen) != 0 || listen(listener, SOMAXCONN) != 0) {
    close(std::exchange(listener, -1));
  }
  freeaddrinfo(found);
  return listener;
}

int ListenOnAny(const std::string& port) {
  const int both = ListenOn("::", port);
  return both >= 0 ? both : ListenOn("0.0.0.0", port);
}

HttpServer::Page PageAt(const HttpServer::Pages& pages, std::string_view method, const char* path) {
  const auto found = pages.find(path);
  if (found == pages.end()) return {MHD_HTTP_NOT_FOUND, "there is no such page\n"};
  if (method != "GET" && method != "HEAD") return {MHD_HTTP_NOT_IMPLEMENTED, "use GET\n"};
  return found->second();
}

MHD_Result Answer(void* pages, MHD_Connection* connection, const char* path, const char* method,
                  const char* /*version*/, const char* /*upload*/, size_t* /*upload_size*/,
                  void** /*state*/) {
  HttpServer::Page page = PageAt(*static_cast<const HttpServer::Pages*>(pages), method, path);
  MHD_Response* const response =
      MHD_create_response_from_buffer(page.text.size(), page.text.data(), MHD_RESPMEM_MUST_COPY);
  MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, page.type);
  const MHD_Result queued = MHD_queue_response(connection, page.status, response);
  MHD_destroy_response(response);
  return queued;
}

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const std::string& address,
                                                              Pages pages) {
  const size_t colon = address.rfind(':');
  const std::string written_host = address.substr(0, colon);
  const std::string host(absl::StripSuffix(absl::StripPrefix(written_host, "["), "]"));
  const std::string port = address.substr(colon + 1);
  const int listener = host == "0.0.0.0" || host == "::" ? ListenOnAny(port) : ListenOn(host, port);

  auto server = std::make_unique<HttpServer>(std::move(pages));
  if (listener >= 0) {
    server->daemon_ = MHD_start_daemon(
        MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_ITC, 0, nullptr, nullptr, Answer, &server->pages_,
        MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_TIMEOUT, kIdleSeconds,
        MHD_OPTION_CONNECTION_LIMIT, kMostConnections, MHD_OPTION_END);
  }
  if (server->daemon_ == nullptr) return absl::UnavailableError("is it this machine's, and free?");
  server->address_ = absl::StrCat(
      written_host, ":", MHD_get_daemon_info(server->daemon_, MHD_DAEMON_INFO_BIND_PORT)->port);
  return server;
}

HttpServer::~HttpServer() {
  if (daemon_ != nullptr) MHD_stop_daemon(daemon_);
}

}  // namespace surefoot::server
