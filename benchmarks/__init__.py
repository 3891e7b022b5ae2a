"""Speed beside other tools. Each module here has a `run()`, except for the shared `timing`."""
