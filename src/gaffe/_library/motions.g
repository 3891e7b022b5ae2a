# Gaits, gestures and verbs for any figure with named joints; docs/reference/rig-motion.md describes them.
# They are written in Python, in the folder `acting`, where each names this bundle as its own.
