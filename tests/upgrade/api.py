"""The API with dictionaries for messages, and all that it can tell of a store."""

import queue

import grpc
from google.protobuf import json_format, symbol_database

from harness.server import Server, until

SERVICES = ["RoleService", "InstanceService", "RunService", "PlannerService"]
# The fixtures must not age.
FLAGS = ["--retention", "876000h", "--lease", "2s"]


class Caller:
    """Bare stubs, on a connection of their own."""

    def __init__(self, address, timeout=60):
        options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
        self.channel = grpc.insecure_channel(address, options)
        self.timeout = timeout

    def stream(self, name, requests):
        symbols = symbol_database.Default()
        services = [symbols.pool.FindServiceByName(f"surefoot.v1.{each}") for each in SERVICES]
        (method,) = [
            each.methods_by_name[name] for each in services if name in each.methods_by_name
        ]
        request_type = symbols.GetSymbol(method.input_type.full_name)
        response_type = symbols.GetSymbol(method.output_type.full_name)
        return self.channel.stream_stream(
            f"/{method.containing_service.full_name}/{name}",
            lambda fields: json_format.ParseDict(fields, request_type()).SerializeToString(),
            lambda data: json_format.MessageToDict(
                response_type.FromString(data), preserving_proto_field_name=True
            ),
        )(requests, timeout=self.timeout)

    def call(self, method, **request):
        (response,) = self.stream(method, iter([request]))
        return response

    def instance(self, name):
        return self.call("GetInstance", name=name)["instance"]


class Api(Caller):
    """A server on a store."""

    def __init__(self, folder, store):
        self.server = Server(folder, *FLAGS, store=store.location)
        super().__init__(self.server.address)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.server.kill()
        self.channel.close()

    def read_everything(self):
        """Waits until the runs of the store's previous server have been ended."""
        names = [each["name"] for each in self.call("ListInstances")["instances"]]
        until(lambda: not any("run_id" in self.instance(name) for name in names), "recovery")
        roles = self.call("ListRoles")["roles"]
        runs = self.call("ListRuns")["runs"]
        versions = sorted({(run["role"], run["role_version"]) for run in runs})
        return {
            "roles": roles,
            "roles of runs": [self.call("GetRole", name=n, version=v) for n, v in versions],
            "instance list": self.call("ListInstances")["instances"],
            "instances": [self.instance(name) for name in names],
            "run list": runs,
            "runs": [self.call("GetRun", run_id=run["id"]) for run in runs],
            "replays": [self.replay(run) for run in runs if "request_id" in run],
        }

    def replay(self, run):
        method = "Think" if run["mode"] == "RUN_MODE_THINK" else "ExecuteViaHandle"
        start = {"instance": run["instance"], "request_id": run["request_id"]}
        return list(self.stream(method, iter([{"message": {"start": start}}])))


class Run:
    """An agent on one stream, whose sensors see nothing new."""

    def __init__(self, api, instance, method="Think", **start):
        self.requests = queue.SimpleQueue()
        self.responses = api.stream(method, iter(self.requests.get, None))
        self.send(start={"instance": instance, **start})
        self.body = self.result = None

    def send(self, **message):
        self.requests.put({"message": message})

    def next_body(self):
        """None once the run has ended."""
        for response in self.responses:
            message = response["message"]
            self.result = message.get("result")
            if self.result:
                self.requests.put(None)  # Some proxies hold back the status until then.
            if "measure" in message:
                self.send(measurement={})
            if "run_action" in message:
                self.body = message["run_action"]
                return self.body
        self.requests.put(None)
        return None

    def answer(self, outcome="SUCCEEDED", **fields):
        state = self.body.get("predicted", {}) if outcome == "SUCCEEDED" else {}
        result = {"step": self.body["step"], "outcome": f"OUTCOME_{outcome}", "state": state}
        self.send(action_result=result | fields)

    def finish(self):
        """Does the remaining bodies as predicted, and returns the result."""
        while self.next_body():
            self.answer()
        return self.result
