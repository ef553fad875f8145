// The Soldier on nothing but generated stubs: agent ADDRESS ROLE.yaml
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"google.golang.org/grpc"
	pb "surefoot/v1"
)

// Each body returns a report of what it changed.
var bodies = map[string]func() map[string]*pb.Value{
	"heal":   func() map[string]*pb.Value { return map[string]*pb.Value{"health": integer(100)} },
	"reload": func() map[string]*pb.Value { return map[string]*pb.Value{"ammo": integer(50)} },
}

func integer(n int64) *pb.Value { return &pb.Value{Kind: &pb.Value_IntValue{IntValue: n}} }

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	ctx := context.Background()
	conn := must(grpc.Dial(os.Args[1], grpc.WithInsecure()))
	defer conn.Close()

	source := &pb.Source{Filename: os.Args[2], Text: string(must(os.ReadFile(os.Args[2])))}
	role := must(pb.NewRoleServiceClient(conn).PutRole(ctx,
		&pb.PutRoleRequest{Definition: &pb.PutRoleRequest_Source{Source: source}})).Stored.Role
	instance := must(pb.NewInstanceServiceClient(conn).CreateInstance(ctx,
		&pb.CreateInstanceRequest{Role: role.Name})).Instance

	stream := must(pb.NewPlannerServiceClient(conn).Think(ctx))
	// If a send fails, the next Recv says why.
	send := func(m *pb.AgentMessage) { _ = stream.Send(&pb.ThinkRequest{Message: m}) }
	send(&pb.AgentMessage{Kind: &pb.AgentMessage_Start{Start: &pb.Start{Instance: instance.Name}}})
	for {
		switch m := must(stream.Recv()).Message.Kind.(type) {
		case *pb.ServiceMessage_Measure: // Nothing changes here but through the bodies.
			send(&pb.AgentMessage{Kind: &pb.AgentMessage_Measurement{Measurement: &pb.Measurement{}}})
		case *pb.ServiceMessage_RunAction:
			result := &pb.ActionResult{Step: m.RunAction.Step}
			if body, ok := bodies[m.RunAction.Action]; ok {
				result.Outcome, result.State = pb.Outcome_OUTCOME_SUCCEEDED, body()
			} else {
				result.Outcome, result.Error = pb.Outcome_OUTCOME_FAILED, "no such body"
			}
			send(&pb.AgentMessage{Kind: &pb.AgentMessage_ActionResult{ActionResult: result}})
		case *pb.ServiceMessage_Result:
			if !m.Result.Success {
				log.Fatalf("%v: %s", m.Result.Failure, m.Result.Message)
			}
			var executed []string
			for _, step := range m.Result.Steps {
				executed = append(executed, step.Action)
			}
			fmt.Println(strings.Join(executed, ", "))
			return
		}
	}
}
