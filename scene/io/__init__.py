"""Importing and exporting motion files.

importing      any supported file into the scene, upright and at its true duration
exporting      an armature and its actions to a file
sets           exports several actions at once
export_setup   the scene, arranged for Blender's own exporters
export_takes   one take or several, played with their faces and props
export_writers runs the FBX and glTF exporters, and tells what a file lacks
still_channels holds still what a take does not key
stand_ins      a copy of a character as Unreal wants it
engine_bones   the one tree of bones that an engine gets
armatures      armatures from clips, and clips from armatures
fbx_import     mends the curves that start late in an FBX file
skinned_nodes  rejoins the meshes that glTF's importer splits
c3d            marker recordings as armatures, with their force plates
origins        an imported armature's rate, axes and unit, for its export
externals      libraries, textures and drivers that the open file needs or lacks
"""
