"""The compiled half of the compositor. It knows arrays and addresses, and nothing of the display list."""
