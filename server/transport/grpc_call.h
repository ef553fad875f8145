// The one adapter between gRPC's completion queues and the services.
//
// On the wire every kind of RPC is a stream of messages each way, so every method is served as a
// bidirectional stream of bytes. (The callback API would be shorter, but in gRPC 1.51 it stalls
// for tens of milliseconds after an idle second.)

#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/async_stream.h>
#include <grpcpp/support/byte_buffer.h>

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <optional>

#include "absl/time/time.h"
#include "server/services/rpc.h"
#include "server/telemetry/rpc_metrics.h"
#include "server/transport/call_queue.h"
#include "server/transport/request_reader.h"

namespace surefoot::server {

// What the calls of one method share.
struct CallKind {
  RpcMetrics metrics;
  const google::protobuf::Descriptor& request_type;
  size_t most_request_bytes;
  std::atomic<int> open = 0;
};

// The bytes that all calls together hold for peers to read.
using UnsentBytes = std::atomic<size_t>;

class GrpcCall final : public Rpc {
 public:
  using Stream = grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

  GrpcCall(CallKind& kind, CallQueue& queue, UnsentBytes& all_unsent, RequestReader& reader);
  ~GrpcCall() override { ReleaseRequest(); }

  // For requesting a call from gRPC.
  grpc::ServerContext& context() { return context_; }
  Stream& stream() { return stream_; }

  // The call has arrived. It keeps `self` until gRPC has returned all its tags.
  void Begin(std::shared_ptr<GrpcCall> self, Caller caller);

  // Cancels the call if its peer has been idle for too long.
  void PassASecond();

  const Caller& caller() const override { return caller_; }
  void Read(google::protobuf::MessageLite& into, ReadCallback done) override;
  void ReleaseRequest() override;
  void Send(const google::protobuf::MessageLite& message) override;
  void Flush(Callback written) override;
  void Finish(const absl::Status& status) override;
  void OnCancel(Callback cancelled) override;
  bool cancelled() const override { return cancelled_; }

 private:
  class Tag final : public Completion {
   public:
    Tag(GrpcCall& call, void (GrpcCall::*handler)(bool)) : call_(call), handler_(handler) {}
    void Complete(bool ok) override { (call_.*handler_)(ok); }

   private:
    GrpcCall& call_;
    void (GrpcCall::*handler_)(bool);
  };

  // What to do once the lock is released: callbacks may use the call, or be its last owner.
  struct Aftermath {
    ~Aftermath() {
      if (written) written();
    }

    std::shared_ptr<GrpcCall> self;
    Callback written;
  };

  void Refuse(const absl::Status& status);
  void OnRead(bool ok);
  void ParseRequest();
  void Deliver(absl::Status status);
  void OnWritten(bool ok);
  void OnDone(bool ok);
  void OnPosted(bool ok);
  void Proceed(Aftermath& after);
  void Write();
  void Release(size_t bytes);

  CallKind& kind_;
  CallQueue& queue_;
  UnsentBytes& all_unsent_;
  RequestReader& reader_;
  RequestReader::Charges charges_;
  grpc::ServerContext context_;
  Stream stream_{&context_};
  Caller caller_;
  absl::Time start_;
  std::atomic<bool> cancelled_ = false;
  std::atomic<bool> refused_ = false;
  Tag read_tag_{*this, &GrpcCall::OnRead};
  Tag write_tag_{*this, &GrpcCall::OnWritten};
  Tag posted_tag_{*this, &GrpcCall::OnPosted};
  Tag done_tag_{*this, &GrpcCall::OnDone};

  std::mutex mutex_;
  std::shared_ptr<GrpcCall> self_;
  bool posted_ = false;  // The queue's thread is yet to call Proceed.
  bool reading_ = false;
  bool writing_ = false;
  bool headers_sent_ = false;
  bool finished_ = false;  // The status is with gRPC, or can no longer be sent.
  bool done_ = false;      // gRPC has said that the call is over.

  grpc::ByteBuffer inbox_;
  google::protobuf::MessageLite* read_into_ = nullptr;
  ReadCallback on_read_;
  std::list<grpc::ByteBuffer> outbox_;
  size_t unsent_ = 0;  // The bytes in the outbox, and in the write under way.
  size_t in_write_ = 0;
  int idle_seconds_ = 0;  // Spent waiting for the first request, or for that write.
  bool heard_ = false;
  size_t flushed_ = 0;  // How many in the outbox may leave.
  std::optional<absl::Status> status_;
  Callback on_written_;
  Callback on_cancel_;
};

}  // namespace surefoot::server
