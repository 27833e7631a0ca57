"""Speed and memory, each beside its peer. docs/performance.md has the method and the current figures."""
