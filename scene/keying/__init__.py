"""Writing arrays to actions, through a rig's controls.

controls     finds the bones to key so that the body moves
nudging      tries what each bone moves, and remembers that until the rig is edited
ik_limbs     handles IK limbs that have no pole, or are in a dependency cycle
followers    finds the bones that are keyed to move with a hand or a foot
spaces       converts the world's moves and turns to a bone's channels, under any scale
posing       `Poser`: solves those controls' channel values for given poses
steering     moves the goals of IK limbs that do not simply follow them
misses       warns of the limbs that could not follow
key_writer   writes changed values as keyframes, into an action or a layer
carriers     finds the channels that carry root motion, and shortens their travel
laps         repeats a cycle's curves, lap after lap
retiming     makes an action's curves and markers follow a time map
secondary    keeps what swings with the gait in step with extra strides
mouth        opens a jaw bone or a shape key with the breath
parts        cuts a rest into an entry, a loop and an exit
results      names a finished bake, and switches between it and its source
earlier      finds the edited result that a bake follows
changes      tells which of its channels were edited
edits        carries its edits into the new curves
components   one curve as baked, as edited and as baked anew
fitting      puts keys that someone placed onto other values
takes        keys any take as a new action
"""
