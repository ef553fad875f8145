"""An agent for ../bench.py, which explains the arguments: blocking|aio WAY STEPS RUNS CELL"""

import asyncio
import os
import queue
import sys
import time

import grpc

import surefoot
import surefoot.aio
from surefoot.v1 import stream_pb2
from surefoot.v1.planner_service_pb2 import ThinkRequest, ThinkResponse

THINK = "/surefoot.v1.PlannerService/Think"
ADDRESS = os.environ["SUREFOOT_SERVER"]
LIBRARY, STEPS, RUNS = sys.argv[2] == "library", ["tick"] * int(sys.argv[3]), int(sys.argv[4])
CELL = sys.argv[5]


class Counter:
    def __init__(self):
        self.count, self.load = 0, {}

    def tick(self):
        self.count += 1
        if CELL:
            self.load[CELL] = self.count


class OnStubs:
    def __init__(self, channel, instance):
        # This is the line that a generated stub consists of.
        self.call = channel.stream_stream(
            THINK, ThinkRequest.SerializeToString, ThinkResponse.FromString
        )
        self.counter = Counter()
        self.opening = ThinkRequest()
        start = self.opening.message.start
        start.instance, start.omit_final_state = instance, True
        for name in STEPS:
            start.steps.steps.add(action=name)

    def answer(self, message):
        kind = message.WhichOneof("kind")
        if kind == "measure":
            request = ThinkRequest()
            request.message.measurement.SetInParent()
            return request
        if kind == "run_action":
            self.counter.tick()
            request = ThinkRequest()
            result = request.message.action_result
            result.step, result.outcome = message.run_action.step, stream_pb2.OUTCOME_SUCCEEDED
            result.state["count"].int_value = self.counter.count
            if CELL:
                result.state[f"load[{CELL}]"].int_value = self.counter.count
            return request
        if kind == "result":
            assert message.result.success
            self.opening.message.start.state_etag = message.state_etag

    def think(self):
        outbox = queue.SimpleQueue()
        outbox.put(self.opening)
        for response in self.call(iter(outbox.get, None)):
            if request := self.answer(response.message):
                outbox.put(request)
        outbox.put(None)

    async def think_async(self):
        call = self.call()
        await call.write(self.opening)
        while response := await call.read():
            if request := self.answer(response.message):
                await call.write(request)


def blocking():
    agent = surefoot.connect().attach(Counter(), role_name="Counter")
    bare = OnStubs(grpc.insecure_channel(ADDRESS), agent.instance)
    for _warm_up_then_measure in range(2):
        before = time.process_time()
        for _ in range(RUNS):
            agent.think(steps=STEPS) if LIBRARY else bare.think()
    print(time.process_time() - before)


async def aio():
    agent = await surefoot.aio.connect().attach(Counter(), role_name="Counter")
    bare = OnStubs(grpc.aio.insecure_channel(ADDRESS), agent.instance)
    for _warm_up_then_measure in range(2):
        before = time.process_time()
        for _ in range(RUNS):
            await (agent.think(steps=STEPS) if LIBRARY else bare.think_async())
    print(time.process_time() - before)


asyncio.run(aio()) if sys.argv[1] == "aio" else blocking()
