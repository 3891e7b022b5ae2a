"""The polygons of a scenery's regions, and the meshes that morph them."""
