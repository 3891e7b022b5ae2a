"""The studio: preview, exposure sheet and rigging in the browser."""
