"""One module for each screen of the desk, and one for its HTTP API. Each lists its addresses in `ROUTES`."""
