"""What every phase shares: places, diagnostics, files, limits, geometry, colour and time."""
