"""The shapes that are drawn for muscle lines. They never change what is measured.

strands      the lines as rows of stations, each carried by the parts that it lies between
depths       how deep any place is beneath a skin at rest
enclosure    keeping stations within that skin in any pose
build        how thick each station is: bellies, tendons and sheets, or thin lines
sections     the cross-sections in a pose, and the mesh that joins them
bone_tree    the parts that carry them, as a hierarchy of bones with few keys
morphs       a mesh's motion as skinning and a few morph targets
"""
