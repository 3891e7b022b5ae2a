"""The geometry of regions and puppets, as functions on arrays. It knows nothing of scripts or time."""
