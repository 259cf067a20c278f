"""Pictures and meshes.

paint      GPU drawing in the viewport
viewport   redrawing viewports, and telling when Blender is busy
images     charts, as files and as Blender's images
lineup     a rendered row of posed figures
meshes     meshes to and from arrays, and a character's skin
"""
