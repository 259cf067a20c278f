"""All the code that touches Blender's data."""
