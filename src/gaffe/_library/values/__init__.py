"""The functions of expressions, with the eases, gradients and transitions that they make."""
