"""Match reports: from a file or an address to events, with an account of what was left out."""
