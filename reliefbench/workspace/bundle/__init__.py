"""A reviewer's bundle: one zip that rebuilds a workspace's results, and does not say whose they are."""
