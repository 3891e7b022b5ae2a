"""LaTeX maths, set by the rules of TeX from the measures in an OpenType maths font."""
