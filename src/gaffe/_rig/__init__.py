"""The geometry of regions and puppets, as functions on arrays."""
