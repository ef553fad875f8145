# One library for each stage. A stage may use only those above it.
