// A worker for Soldiers on nothing but generated stubs: worker ADDRESS ROLE.yaml
//
// It stops gracefully on SIGTERM or Ctrl-C, and exits if its stream breaks.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"google.golang.org/grpc"
	pb "surefoot/v1"
)

type state = map[string]*pb.Value

// Each body returns a report of what it changed.
var bodies = map[string]func() state{
	"heal":   func() state { return state{"health": integer(100)} },
	"reload": func() state { return state{"ammo": integer(50)} },
}

const subscription = 1 // The only channel that this worker opens.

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
	put := &pb.PutRoleRequest{Definition: &pb.PutRoleRequest_Source{Source: source}, RefuseEarlier: true}
	role := &pb.ServedRole{Name: must(pb.NewRoleServiceClient(conn).PutRole(ctx, put)).Stored.Role.Name}
	for action := range bodies {
		role.Actions = append(role.Actions, action)
	}

	stream := must(pb.NewPlannerServiceClient(conn).Work(ctx))
	var sending sync.Mutex
	send := func(frame *pb.AgentFrame) {
		sending.Lock()
		defer sending.Unlock()
		_ = stream.Send(&pb.WorkRequest{Frames: []*pb.AgentFrame{frame}}) // The next Recv says why.
	}
	answer := func(channel int64, message *pb.AgentMessage) {
		send(&pb.AgentFrame{Channel: channel, Kind: &pb.AgentFrame_Message{Message: message}})
	}
	serve := &pb.Serve{Roles: []*pb.ServedRole{role}, Concurrency: 20}
	send(&pb.AgentFrame{Channel: subscription, Kind: &pb.AgentFrame_Serve{Serve: serve}})

	stopped, _ := signal.NotifyContext(ctx, syscall.SIGTERM, os.Interrupt)
	go func() {
		<-stopped.Done()
		send(&pb.AgentFrame{Channel: subscription, Kind: &pb.AgentFrame_Leave{Leave: &pb.Leave{}}})
	}()

	names := map[int64]string{} // The instance of each open channel.
	for {
		for _, frame := range must(stream.Recv()).Frames {
			channel, message := frame.Channel, frame.GetMessage()
			switch {
			case frame.GetServing() != nil:
				fmt.Println("serving", role.Name, frame.GetServing().Problem)
			case frame.GetAssignment() != nil: // Bodies that read the state would load it here.
				names[channel] = frame.GetAssignment().Instance.Name
				answer(channel, &pb.AgentMessage{Kind: &pb.AgentMessage_Start{Start: &pb.Start{}}})
			case message.GetMeasure() != nil: // Nothing changes here but through the bodies.
				answer(channel, &pb.AgentMessage{Kind: &pb.AgentMessage_Measurement{Measurement: &pb.Measurement{}}})
			case message.GetRunAction() != nil:
				go func(step *pb.RunAction) {
					result := &pb.ActionResult{Step: step.Step, Outcome: pb.Outcome_OUTCOME_SUCCEEDED, State: bodies[step.Action]()}
					answer(channel, &pb.AgentMessage{Kind: &pb.AgentMessage_ActionResult{ActionResult: result}})
				}(message.GetRunAction())
			case message.GetStepResult() != nil:
				fmt.Println(names[channel], message.GetStepResult().Action, message.GetStepResult().Status)
			case frame.GetEnd() != nil && channel != subscription:
				delete(names, channel)
			case frame.GetEnd().GetCode() != 0:
				log.Fatal(frame.GetEnd().Message)
			case frame.GetEnd() != nil:
				return
			}
		}
	}
}
