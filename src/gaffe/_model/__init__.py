"""What built-ins and the stage share: how nodes are placed, what they are drawn from, and how values mix."""
