"""The Work stream, which carries all of a client's runs and subscriptions as channels."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import grpc

from surefoot._errors import ServiceError
from surefoot._stop import Stop
from surefoot._transport import Connection, Inbox, Transport
from surefoot.v1.work_pb2 import AgentFrame, Assignment, ChannelEnd, WorkRequest, WorkResponse

_WORK = "/surefoot.v1.PlannerService/Work"
_CODES = {code.value[0]: code.name for code in grpc.StatusCode}
_MOST_FRAME_BYTES = (8 << 20) - 32  # In a packet of its own, this is the service's limit.
_FULL_PACKET_BYTES = 1_000_000
_HEARTBEAT_SECONDS = 5
_SILENCE_SECONDS = 25
# Proxies cut a stream at a minute or a MiB. Past half of that, new channels get a new stream.
_FRESH_SECONDS = 30
_FRESH_BYTES = 512 << 10


@dataclass
class Assigned:
    subscription: "Channel"
    channel: "Channel"
    assignment: Assignment


class Channel:
    """A run or a subscription.

    Its inbox gets each ServiceMessage, Serving or Assigned, and last the channel itself.
    """

    def __init__(self, stream: "Stream", number: int, inbox: Inbox) -> None:
        self.inbox = inbox
        self.ended = Stop()
        self.error: ServiceError | None = None
        self.answered = False
        self.cut = False
        """It ended only because its stream did."""
        self.on_go_away: Callable[[], object] = lambda: None
        """Called when its replica gives out no more work on this stream."""
        self._stream = stream
        self._number = number
        self._left = False
        self._stops: dict[int, Stop] = {}
        self._opened = time.monotonic()

    @property
    def lasted(self) -> bool:
        """It worked for a while, so whatever ended it is a new outage."""
        return self.answered and time.monotonic() > self._opened + 1

    def stop_of(self, step: int) -> Stop:
        """Set when the service tells that step's body to stop."""
        return self._stops.setdefault(step, Stop())

    def send(self, frame: AgentFrame) -> None:
        frame.channel = self._number
        if frame.ByteSize() > _MOST_FRAME_BYTES:  # It would end every other channel too.
            self.abort(
                ServiceError("RESOURCE_EXHAUSTED", "a report is over 8 MiB", "LIMIT_EXCEEDED")
            )
        elif not self.ended.is_set:
            self._stream.outbox.put(frame)

    async def receive(self) -> Any:
        """None at the end, unless that was an error."""
        item = await self.inbox.take()
        if item is self and self.error:
            raise self.error
        return None if item is self else item

    def leave(self, reason: str = "") -> None:
        """Asks the service to end it."""
        if not self._left and not self.ended.is_set:
            self._left = True
            self.send(AgentFrame(leave={"reason": reason}))

    def abort(self, error: ServiceError | None = None) -> None:
        """Ends it without waiting for the service. Takes no lock, for a signal handler's sake."""
        if not self.ended.is_set:
            self.leave()
            self._stream.channels.pop(self._number, None)
            self.end(error or ServiceError("CANCELLED", "the run was stopped"))

    def end(self, error: ServiceError | None, cut: bool = False) -> None:
        if not self.ended.is_set:
            self.error, self.cut = error, cut
            self.ended.set()
            self.inbox.put(self)


class Stream:
    """One call of Work. It closes when it has been without channels for a second."""

    def __init__(self, transport: Transport) -> None:
        self.outbox = transport.inbox()
        self.channels: dict[int, Channel] = {}
        self._transport = transport
        self._lock = threading.RLock()
        self._fresh = True
        self._over = False
        self._last_number = self._bytes_sent = 0
        self._opened = self._heard = self._sent = self._ticked = time.monotonic()
        self._trouble = ""
        self._left_over: AgentFrame | None = None  # It did not fit in the last packet.
        self._call: Any = None

    def open(self, frame: AgentFrame, inbox: Inbox) -> Channel | None:
        """None if the stream takes no more channels."""
        with self._lock:
            young = time.monotonic() - self._opened < _FRESH_SECONDS
            if not (self._fresh and young and self._bytes_sent < _FRESH_BYTES):
                return None
            self._last_number += 1
            channel = self.channels[self._last_number] = Channel(self, self._last_number, inbox)
            channel.send(frame)
            return channel

    async def run(self) -> None:
        transport = self._transport
        error = self._silence("the stream ended")
        try:
            async with transport.connected() as connection:
                await self._read(connection)
        except ServiceError as failure:
            if failure.reason == "RUN_INTERRUPTED":  # The service cut it, as a proxy might have.
                error = ServiceError("UNAVAILABLE", failure.message)
            elif failure.reason or failure.code != "CANCELLED":
                error = failure
        finally:
            with self._lock:
                self._fresh, self._over = False, True
            if self._trouble and not error.reason:
                error = ServiceError("UNAVAILABLE", self._trouble)
            self.outbox.put(None)
            for channel in self.channels.copy().values():
                channel.end(error, cut=True)

    async def _read(self, connection: Connection) -> None:
        transport = self._transport
        rpc = connection.channel.stream_stream(
            _WORK, WorkRequest.SerializeToString, WorkResponse.FromString
        )
        requests = transport.requests(self._next_packet)
        self._call = rpc(requests, metadata=transport.endpoint.metadata)
        try:
            while packet := await transport.read(self._call):
                self._heard = time.monotonic()
                if packet.go_away:
                    self._fresh = False
                    transport.retire(connection)
                for frame in packet.frames:
                    self._deliver(frame)
                for channel in self.channels.copy().values() if packet.go_away else ():
                    channel.on_go_away()
        finally:
            self._call.cancel()
            if self.channels:
                transport.retire(connection)

    def _deliver(self, frame: Any) -> None:
        kind = frame.WhichOneof("kind")
        if kind == "assignment":
            channel = Channel(self, frame.channel, self._transport.inbox())
            if subscription := self.channels.get(frame.assignment.subscription):
                self.channels[frame.channel] = channel
                subscription.answered = True
                subscription.inbox.put(Assigned(subscription, channel, frame.assignment))
            else:
                channel.leave()
        elif kind == "end":
            if ended := self.channels.pop(frame.channel, None):
                ended.end(_error_of(frame.end))
        elif kind and (receiver := self.channels.get(frame.channel)):
            receiver.answered = True
            item = getattr(frame, kind)
            if kind == "message" and item.HasField("stop_action"):  # Its reader is in the body.
                receiver.stop_of(item.stop_action.step).set()
            else:
                receiver.inbox.put(item)

    async def _next_packet(self) -> WorkRequest | None:
        """Waits for frames to send, or for the time of a heartbeat. None closes the stream."""
        while True:
            frame, self._left_over = self._left_over or await self.outbox.take(1), None
            if not self._keep_open(idle=frame is None):
                return None
            if frame is not None or self._ticked - self._sent >= _HEARTBEAT_SECONDS:
                break
        packet, size = WorkRequest(), 0
        if not self._bytes_sent:
            packet.silence_limit.seconds = _SILENCE_SECONDS
        while isinstance(frame, AgentFrame):
            grown = size + frame.ByteSize() + 8
            if size and grown > _FULL_PACKET_BYTES:
                self._left_over = frame
                break
            packet.frames.append(frame)
            size, frame = grown, await self.outbox.take(0)
        self._bytes_sent += size + 8
        self._sent = self._ticked
        return packet

    def _keep_open(self, idle: bool) -> bool:
        now = time.monotonic()
        lag, self._ticked = now - self._ticked, now
        if lag > _HEARTBEAT_SECONDS:  # The silence was ours.
            self._heard = now
        if lag > _SILENCE_SECONDS - _HEARTBEAT_SECONDS:
            self._trouble = (
                f"this process or its event loop was blocked for {lag:.0f} s,"
                " so the service took it for frozen"
            )
        if now - self._heard > _SILENCE_SECONDS:
            self._trouble = self._silence(f"it was silent for {_SILENCE_SECONDS} s").message
            self._call.cancel()
            return False
        with self._lock:
            if idle and not self.channels:
                self._fresh, self._over = False, True
            return not self._over

    def _silence(self, how: str) -> ServiceError:
        return ServiceError(
            "UNAVAILABLE", f"no answer from {self._transport.endpoint.address}: {how}"
        )


class Work:
    """Opens channels, and a stream for them when there is no fresh one."""

    def __init__(self, transport: Transport) -> None:
        self.transport = transport
        self._lock = threading.Lock()
        self._stream: Stream | None = None

    def open(self, frame: AgentFrame, inbox: Inbox | None = None) -> Channel:
        inbox = inbox or self.transport.inbox()
        with self._lock:
            if channel := self._stream and self._stream.open(frame, inbox):
                return channel
            self._stream = Stream(self.transport)
            channel = self._stream.open(frame, inbox)
            self.transport.spawn(self._stream.run())
        assert channel
        return channel


def _error_of(end: ChannelEnd) -> ServiceError | None:
    if not end.code:
        return None
    code = _CODES.get(end.code, "UNKNOWN")
    return ServiceError(code, end.message, end.error.reason, end.error.metadata)
