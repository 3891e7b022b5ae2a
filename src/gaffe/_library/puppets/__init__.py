"""Puppets and joints, with inverse kinematics and motion capture."""
