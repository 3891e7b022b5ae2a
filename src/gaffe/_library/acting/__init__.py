"""The motions of `gaffe:motions`: gaits, gestures and verbs for any figure with named joints."""
