// Watchers that stop reading.

#include <deque>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tests/bench/service/heavy/scenes.h"

namespace surefoot::bench {
namespace {

// An instance with a note for each thing, and watches of it that read only when told to.
class WatchedNotes {
 public:
  WatchedNotes(Trial& trial, const std::string& name, int things)
      : client_(trial.client()), deaf_(SmallWindowTo(trial)), name_(name) {
    client_.PutRole(absl::StrCat("name: ", name, "\ntypes: {thing: [",
                                 absl::StrJoin(Numbered("o", things), ", "),
                                 "]}\nstate: {'note[thing]': ''}\n"));
    client_.Create(name, name);
  }

  // It has read its first message, unless it was refused.
  grpc::ClientReader<v1::WatchInstanceResponse>& AddWatch() {
    v1::WatchInstanceRequest request;
    request.set_name(name_);
    v1::WatchInstanceResponse first;
    watches_.push_back(deaf_.instances.WatchInstance(&contexts_.emplace_back(), request));
    watches_.back()->Read(&first);
    return *watches_.back();
  }

  // Returns the etag.
  std::string Write(int first, int count, const std::string& note) {
    v1::UpdateInstanceRequest request;
    request.set_name(name_);
    for (const std::string& thing : Numbered("o", count, first)) {
      (*request.mutable_state())["note[" + thing + "]"].set_string_value(note);
    }
    return Client::Call(client_.instances, &v1::InstanceService::Stub::UpdateInstance, request)
        .etag();
  }

 private:
  // What is not read then stays with the server.
  static Channel SmallWindowTo(Trial& trial) {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    arguments.SetMaxReceiveMessageSize(-1);
    return grpc::CreateCustomChannel(trial.target().servers().front().address(),
                                     grpc::InsecureChannelCredentials(), arguments);
  }

  Client& client_;
  Client deaf_;
  std::string name_;
  std::deque<grpc::ClientContext> contexts_;
  std::vector<std::unique_ptr<grpc::ClientReader<v1::WatchInstanceResponse>>> watches_;
};

}  // namespace

// 200 watchers, and then 6 MB of changes.
void StopReadingWatches(Trial& trial) {
  constexpr int kThings = 100'000;
  constexpr int kPortion = 1'000;
  WatchedNotes notes(trial, "Watched", kThings);
  auto& watch = notes.AddWatch();
  for (int i = 1; i < 200; ++i) notes.AddWatch();
  std::string etag;
  for (int first = 0; first < kThings; first += kPortion) {
    etag = notes.Write(first, kPortion, std::string(44, 'x'));
  }
  v1::WatchInstanceResponse heard;
  for (v1::WatchInstanceResponse next; heard.etag() != etag && watch.Read(&next);) {
    heard.MergeFrom(next);
  }
  Require(heard.state_size() == kThings, "a watcher that read again did not get every change");
}

// Each stops at another revision of a state of 24 MB, and no two revisions have anything in common.
void StopWatchesInTurn(Trial& trial) {
  constexpr int kThings = 400;
  constexpr int kPortion = 100;
  WatchedNotes notes(trial, "Rewritten", kThings);
  for (int round = 0; round < 40; ++round) {
    const std::string note = absl::StrCat(round, std::string(60'000, 'x'));
    notes.AddWatch();
    notes.Write(0, 4, note + "!");  // It fills the window.
    for (int first = 0; first < kThings; first += kPortion) notes.Write(first, kPortion, note);
  }
}

}  // namespace surefoot::bench
