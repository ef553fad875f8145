apiVersion: v2
name: surefoot
description: A gRPC planning service for goal-oriented agents
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0" # For gRPC probes.
