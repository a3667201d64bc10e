"""The eventrec daemon: all state, all background work, and the gRPC service."""
