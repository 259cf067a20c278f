"""The exercise coach: scripts from demonstrations, and assessment against them, after AGAS.

All of it works in the angles of `joints`. A `script` is key postures, and `storage` is its file.

- Making one: `suggesting` is the way in. `segmentation` cuts out one repetition, `importance` picks
  its joints, and `keyframes` places its postures.
- Playing one: `avatar` is the way in. `posing` turns the bones, and `footing` puts the feet on the
  floor. `figurine` is the coach that the viewport draws.
- Assessing: `assessing` is the way in, and `live` does it a pose at a time. `repetitions` finds the
  script's `pattern` in a performance, by `cyclic_dtw`. `judging` grades each joint by `rules`, and
  from that come `scoring` and `hints`. `stamina` estimates the joints' endurance.
- The result is written as a `report` in JSON or text, or as an HTML `page`.
"""
