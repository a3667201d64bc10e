"""Generated from proto/eventrec/v1 by tools/generate-stubs."""
