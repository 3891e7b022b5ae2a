"""Events, input, collisions, and making and removing nodes."""
