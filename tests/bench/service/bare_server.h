#pragma once

#include <string>

namespace surefoot::bench {

// Ping-pongs in one of the bare server's streams.
inline constexpr int kBarePingPongs = 500;

// The floor: a gRPC server on one completion queue that only answers. Plan gets three canned
// messages, and Think an answer to each request. It prints its address, and serves until killed.
// It commits to `store` before it answers a ping whose step is not 0.
void ServeBare(const std::string& store);

}  // namespace surefoot::bench
