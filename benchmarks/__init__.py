"""Speed beside other tools. A module with a `run()` is a benchmark; the others serve those."""
