import queue
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import grpc

from surefoot.v1.work_pb2 import WorkRequest, WorkResponse


class Proxy(grpc.GenericRpcHandler):
    """Stands between an agent and a test's server, and loses the messages that it is told to.

    When it loses one, the agent's call fails, but the server's side stays open: so it goes when a
    network drops a connection and the server has yet to notice.
    """

    def __init__(self, server):
        self.down = False
        self.code_when_down = grpc.StatusCode.UNAVAILABLE
        self.streams_opened = 0
        self._losses = []
        self._inboxes = []
        self._left_open = []
        self._channel = grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)])
        self._server = grpc.server(ThreadPoolExecutor(32), [self])
        self.address = f"127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"
        self._server.start()

    def close(self):
        self._server.stop(None).wait()
        self._channel.close()
        for outbox, _ in self._left_open:
            outbox.put(None)

    def lose(self, what, *, after=0, then=None, stay_down=False):
        """Loses one message of a kind, such as `run_action`, or the reply to a unary method."""
        self._losses.append({"what": what, "after": after, "then": then, "stay_down": stay_down})

    def cut(self):
        """Cuts both sides of every Work stream, as a proxy does at its time limit."""
        for call, inbox in self._inboxes:
            inbox.put("lost")
            call.cancel()

    def heal(self):
        self.down = False
        self._losses.clear()

    def _loses(self, what):
        if not self._losses or self._losses[0]["what"] != what:
            return False
        self._losses[0]["after"] -= 1
        if self._losses[0]["after"] >= 0:
            return False
        loss = self._losses.pop(0)
        self.down = loss["stay_down"]
        if loss["then"]:
            loss["then"]()
        return True

    def service(self, details):
        def handle(requests, context):
            if not self.down:
                yield from self._forward(details.method, requests, context)
            else:
                context.abort(self.code_when_down, "the proxy is down")

        return grpc.stream_stream_rpc_method_handler(handle)

    def _forward(self, path, requests, context):
        method = path.rpartition("/")[2]
        is_work = method == "Work"
        outbox, inbox = queue.SimpleQueue(), queue.SimpleQueue()
        call = self._channel.stream_stream(path)(iter(outbox.get, None))
        self._left_open.append((outbox, call))
        if is_work:
            self.streams_opened += 1
            self._inboxes.append((call, inbox))

        def passes(envelope, data, onward):
            """Hands on what comes before the message that is to be lost, if there is one."""
            packet = envelope.FromString(data)
            for index, frame in enumerate(packet.frames):
                if self._loses(kind_of(frame)):
                    del packet.frames[index:]
                    onward.put(packet.SerializeToString())
                    return False
            return True

        def upward():
            with suppress(grpc.RpcError):
                for request in requests:
                    if is_work and not passes(WorkRequest, request, outbox):
                        return inbox.put("lost")
                    outbox.put(request)
            if not is_work:
                outbox.put(None)

        def downward():
            with suppress(grpc.RpcError):
                for response in call:
                    if (
                        not passes(WorkResponse, response, inbox)
                        if is_work
                        else self._loses(method)
                    ):
                        return inbox.put("lost")
                    inbox.put(response)
            inbox.put("ended")
            outbox.put(None)

        for direction in upward, downward:
            threading.Thread(target=direction, daemon=True).start()
        context.add_callback(lambda: inbox.put("lost"))
        while isinstance(item := inbox.get(), bytes):
            yield item
        if item == "lost":
            context.abort(grpc.StatusCode.UNAVAILABLE, "the proxy lost a message")
        if call.code() != grpc.StatusCode.OK:
            context.set_trailing_metadata(call.trailing_metadata())
            context.abort(call.code(), call.details())


def kind_of(frame):
    return frame.message.WhichOneof("kind") or frame.WhichOneof("kind")
