#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

struct MHD_Daemon;

namespace surefoot::server {

// Serves a few pages over HTTP, from one thread that no connection can hold up.
class HttpServer {
 public:
  struct Page {
    unsigned status = 200;
    std::string text;
    const char* type = "text/plain; charset=utf-8";
  };
  using Pages = std::map<std::string, std::function<Page()>>;  // By path.

  // `address` is HOST:PORT. As with gRPC, 0.0.0.0 and [::] both stand for all of IPv4 and IPv6.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const std::string& address, Pages pages);

  explicit HttpServer(Pages pages) : pages_(std::move(pages)) {}
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  // With the port that was picked, if that was 0.
  const std::string& address() const { return address_; }

 private:
  Pages pages_;
  MHD_Daemon* daemon_ = nullptr;
  std::string address_;
};

}  // namespace surefoot::server
