// The Soldier on nothing but generated stubs: java Agent ADDRESS ROLE.yaml
import io.grpc.ManagedChannelBuilder;
import io.grpc.stub.StreamObserver;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import surefoot.v1.*;

public class Agent implements StreamObserver<ThinkResponse> {
  // Runs an action's body, and returns a report of what it changed.
  static Map<String, Value> runBody(String action) {
    if (action.equals("heal")) {
      return Map.of("health", integer(100));
    } else if (action.equals("reload")) {
      return Map.of("ammo", integer(50));
    }
    throw new IllegalArgumentException("no such body");
  }

  static Value integer(long n) {
    return Value.newBuilder().setIntValue(n).build();
  }

  final CompletableFuture<RunResult> result = new CompletableFuture<>();
  volatile StreamObserver<ThinkRequest> requests;

  synchronized void send(AgentMessage.Builder message) {
    requests.onNext(ThinkRequest.newBuilder().setMessage(message).build());
  }

  @Override
  public void onNext(ThinkResponse response) {
    ServiceMessage message = response.getMessage();
    if (message.hasMeasure()) { // Nothing changes here but through the bodies.
      send(AgentMessage.newBuilder().setMeasurement(Measurement.newBuilder()));
    } else if (message.hasRunAction()) {
      var answer = ActionResult.newBuilder().setStep(message.getRunAction().getStep());
      try {
        answer.putAllState(runBody(message.getRunAction().getAction()));
        answer.setOutcome(Outcome.OUTCOME_SUCCEEDED);
      } catch (RuntimeException error) {
        answer.setOutcome(Outcome.OUTCOME_FAILED).setError(error.toString());
      }
      send(AgentMessage.newBuilder().setActionResult(answer));
    } else if (message.hasResult()) {
      result.complete(message.getResult());
    }
  }

  @Override
  public void onError(Throwable error) {
    result.completeExceptionally(error);
  }

  @Override
  public void onCompleted() {}

  public static void main(String[] args) throws Exception {
    var channel = ManagedChannelBuilder.forTarget(args[0]).usePlaintext().build();
    try {
      var source = Source.newBuilder().setText(Files.readString(Path.of(args[1])));
      var put = PutRoleRequest.newBuilder().setSource(source.setFilename(args[1])).build();
      var role = RoleServiceGrpc.newBlockingStub(channel).putRole(put).getStored().getRole();
      var create = CreateInstanceRequest.newBuilder().setRole(role.getName()).build();
      var instance = InstanceServiceGrpc.newBlockingStub(channel).createInstance(create);

      var agent = new Agent();
      agent.requests = PlannerServiceGrpc.newStub(channel).think(agent);
      var start = Start.newBuilder().setInstance(instance.getInstance().getName());
      agent.send(AgentMessage.newBuilder().setStart(start));
      RunResult result = agent.result.get();
      if (!result.getSuccess()) {
        throw new IllegalStateException(result.getFailure() + ": " + result.getMessage());
      }
      var executed = result.getStepsList().stream().map(StepResult::getAction).toList();
      System.out.println(String.join(", ", executed));
    } finally {
      channel.shutdownNow();
    }
  }
}
