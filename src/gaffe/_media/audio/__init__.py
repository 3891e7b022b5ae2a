"""Sound files, and the mouth shapes that go with speech."""
