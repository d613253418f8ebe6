"""A package, so that pytest closes the shared page when it leaves this folder."""
