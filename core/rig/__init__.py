"""From any skeleton to the body, and back."""
