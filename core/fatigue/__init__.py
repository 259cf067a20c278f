"""How joints tire, and the chain that turns a fresh motion into a tired one."""
