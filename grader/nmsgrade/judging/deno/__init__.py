"""Workers for any system: Python runs in WebAssembly, inside a Deno that has no permissions."""
