"""The compiled inner loops of rigs."""
