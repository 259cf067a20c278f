"""All the code that touches Blender's data.

Checking     arguments; rigs, which also reads an armature as a skeleton
Actions      keys (a curve), tracks (a rig's share of an action), nla, sources (what plays)
Sampling     stage, samples, pins_and_loads; as takes: figures, single_poses
Keying       controls, posing; a bake: key_writer, laps, retiming; a take: keying
Results      results (naming and showing), records (what they remember)
Storing      notes (small records), texts (large data)
The panel    properties, dials, prop_lists; for any panel: groups, rows, selection, panel_version
Files        importing, armatures, c3d, origins, externals; exporting, export_setup; presets
Pictures     images (charts), statues (rendered figures), paint (the viewport), meshes
Blender      compat (its versions), hooks (its callbacks), viewport, temporary, memo

Each feature with data of its own has a package: `display` (of fatigue), `muscles`, `graph`,
`director`, `sensors` and `coach`. The last two share `live`.
"""
