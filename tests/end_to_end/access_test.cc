#include "server/transport/access.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>

#include "tests/end_to_end/stubs.h"
#include "tests/server/roles.h"
#include "tests/support/certificates.h"

namespace surefoot::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

std::string Refusal(const server::Options& options) {
  return std::string(server::Access::Create(options).status().message());
}

std::string ListRoles(Stubs& stubs) { return stubs.Call("RoleService.ListRoles", "").reason; }

TEST(Access, AnAddressThatOthersCanReachNeedsAGuard) {
  for (const char* local : {"127.0.0.1:1", "127.9.9.9:1", "localhost:1", "[::1]:1", "unix:/a"}) {
    EXPECT_EQ(Refusal({.listen = local}), "") << local;
  }
  for (const char* open :
       {"0.0.0.0:1", "[::]:1", "127.0.0.1.example:1", "host:1", "dns:///localhost:1"}) {
    EXPECT_THAT(Refusal({.listen = open}), HasSubstr("SUREFOOT_TOKENS")) << open;
  }
  const std::string all = "0.0.0.0:1";
  EXPECT_NE(Refusal({.listen = all, .tls_certificate = "c", .tls_key = "k"}), "");
  EXPECT_EQ(Refusal({.listen = all, .tls_certificate = "c", .tls_key = "k", .tls_client_ca = "a"}),
            "");
  EXPECT_EQ(Refusal({.listen = all, .tokens = "read 0123456789abcdef"}), "");
  EXPECT_EQ(Refusal({.listen = all, .insecure = true}), "");
  EXPECT_NE(Refusal({.listen = all, .tls_client_ca = "a"}), "");
}

TEST(Access, MalformedTokensAreRefusedWithoutBeingShown) {
  for (const char* tokens :
       {"secretsecretsecret", "root secretsecretsecret", "admin secret",
        "read secretsecretsecret, admin secretsecretsecret", "admin secretsecretsecret more"}) {
    EXPECT_THAT(Refusal({.tokens = tokens}), AllOf(HasSubstr("line 1"), Not(HasSubstr("secret"))))
        << tokens;
  }
  EXPECT_NE(Refusal({.tokens = "# none yet\n"}), "");
}

TEST(Access, TokensFromAFileAndTheEnvironmentHaveTheirScopes) {
  const ScratchFolder folder;
  const std::string file =
      folder.Write("tokens",
                   "\xEF\xBB\xBF# Saved on Windows\r\n\r\nADMIN\tsecret-admin-token\r\nagent "
                   "secret-agent-old-1\r\n");
  Surefootd server({{"--tokens-file", file}, {"--log-level", "debug"}},
                   {"SUREFOOT_TOKENS=agent secret-agent-new-2, read secret-reader-token"});
  Stubs stubs(server.address());
  EXPECT_EQ(ListRoles(stubs), "UNAUTHENTICATED");
  EXPECT_EQ(stubs.Think(server::kStartA).Finish(), "UNAUTHENTICATED");
  EXPECT_EQ(stubs.Health(), grpc::health::v1::HealthCheckResponse::SERVING);

  const auto as = [&](const std::string& token) -> Stubs& {
    stubs.headers["authorization"] = "Bearer " + token;
    return stubs;
  };
  EXPECT_EQ(ListRoles(as("secret-admin-toke")), "UNAUTHENTICATED");
  EXPECT_EQ(as("secret-agent-old-1").Prepare("Shop", server::kShop), "PERMISSION_DENIED");
  EXPECT_EQ(as("secret-admin-token").Prepare("Shop", server::kShop), "OK");
  EXPECT_EQ(as("secret-agent-new-2").Think("start { instance: 'a' steps {} }").Finish(), "OK");
  EXPECT_EQ(
      as("secret-agent-new-2")
          .Call("InstanceService.UpdateInstance", "name: 'a'" + server::Set("approved", false))
          .reason,
      "PERMISSION_DENIED");
  EXPECT_EQ(ListRoles(as("secret-reader-token")), "OK");
  EXPECT_EQ(as("secret-reader-token").Think(server::kStartA).Finish(), "PERMISSION_DENIED");

  server.Signal(SIGTERM);
  server.Wait();
  EXPECT_THAT(server.Stderr(), Not(HasSubstr("secret")));
}

TEST(Access, TlsAndMutualTls) {
  const ScratchFolder folder;
  const Certificate own = MakeCertificate(folder, "server");
  const Certificate member = MakeCertificate(folder, "member");
  const Certificate stranger = MakeCertificate(folder, "stranger");
  const auto admits = [&](const Surefootd& server, const Certificate& client) {
    Stubs stubs(server.address(),
                grpc::SslCredentials({ReadFile(own.certificate), ReadFile(client.key),
                                      ReadFile(client.certificate)}));
    return ListRoles(stubs) == "OK";
  };

  const Surefootd tls({{"--tls-cert", own.certificate}, {"--tls-key", own.key}});
  EXPECT_TRUE(admits(tls, {}));
  Stubs plain(tls.address());
  EXPECT_NE(ListRoles(plain), "OK");

  const Surefootd mutual({{"--tls-cert", own.certificate},
                          {"--tls-key", own.key},
                          {"--tls-client-ca", member.certificate}});
  EXPECT_TRUE(admits(mutual, member));
  EXPECT_FALSE(admits(mutual, stranger));
  EXPECT_FALSE(admits(mutual, {}));

  EXPECT_THAT(Surefootd({{"--tls-cert", own.certificate}, {"--tls-key", member.key}}).Stderr(),
              HasSubstr("a pair?"));
}

}  // namespace
}  // namespace surefoot::testing
