"""From a drawing and its joints to a mesh that bends: matte, mesh, weights and skin, in that order."""
