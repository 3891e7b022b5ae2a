"""The 2002 language's operations, which redraw the scenery and its regions."""
