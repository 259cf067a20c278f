"""All the code that touches Blender's data.

actions/      actions, F-curves and the NLA, and which motion is playing
sampling/     rigs to arrays: poses and takes
keying/       arrays to actions, through a rig's controls, and naming and showing the result
io/           importing and exporting files
storage/      the data that Winded keeps in a .blend
properties/   the Fatigue panel's properties, and what every panel's are built from
drawing/      viewport overlays, charts, renders and meshes

rigs          checking an armature, and reading it as a skeleton or a humanoid
hands         which hands a selection of bones means
arguments     checking the other arguments of scripts
compat        the differences between Blender's versions
hooks         handlers and draw callbacks
temporary     context managers that take their changes back
leaving       ending a process without Blender's shutdown
memo          a cache for each rig

Each feature with data of its own has a package: `display` (of fatigue), `muscles`, `graph`,
`director`, `sensors` and `coach`. The last two share `live`.
"""
