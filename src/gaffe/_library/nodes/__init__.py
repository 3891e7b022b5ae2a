"""The kinds of node that are drawn or hold others, and the operations that suit one kind alone."""
