"""Automatic bone mapping: which of a rig's bones plays which humanoid role.

detection     `detect_roles`, the entry point: tries both limb finders, then finds the trunk
by_name       finds the limbs from the bones' names
by_shape      finds the limbs from bone lengths and the hierarchy, when the names fail
impostors     replaces poles and IK goals that are named as joints
plausibility  checks a map against the skeleton's geometry
bone_names    parses one name into a side and a body part, in eight languages
anatomy       re-parents a rig's deforming bones so that the hierarchy follows the body
"""
