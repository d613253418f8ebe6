"""One file per exercise. Each is named after its answer and defines `EXERCISE`."""
