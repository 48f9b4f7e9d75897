"""One module for each format: `recognises(document)` and `read(document) -> list[Match]`."""
