"""One generator for each feature: it yields progress, and changes the scene last.

Fatigue      bake, which runs reading, `core.fatigue.pipeline` and writing; breathing, settings
Edits        polish (carries them into a new bake), polished_feet
Matching     matching, which finds settings and changes nothing
Seeing it    live_preview (the ghost), before_after (a picture), film, analysis, analysis_export
Muscles      muscles, muscles_editing; muscle_bake, with muscle_lines, muscle_shares, muscle_skin
New motion   retarget, graph, graph_motion, director, director_cast
Sensors      sensor_takes, driving, live_sensors
Coach        coach, live_coach
Others       handles (what scripts hold), demo, and the package `commands`
"""
