"""The director in a scene.

properties, listing    the panel's instructions, with `fields` for their keys
things                 the objects around a character
prop_keys, record      the keys of those that it moves, and how they were before
markers                its events on the timeline
sets                   the demo's scenes
"""
