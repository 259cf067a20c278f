"""The director: instructions, the units that carry them out, and their co-simulation.

It follows Gaisbauer et al. 2019. `directing` is the way in. Read `unit`, then `simulator` and
`schedule`.

- What to do, and when: `instructions` reads them, `cues` times them, and `scripts` is their file.
- What units see: `posture` and `scene`. What they hand back: `pins` (IK goals) and `changes`,
  which `checks` validates.
- The units: `units` has Winded's own, and `registering` adds users'. Their work is done in
  `walking`, `handling` and `programs`, which share `obstacles`, `joining` and `springs`.
- `standing` gives a take's first posture, a `rehearsal` is the result, and `offline` refines that.
"""
