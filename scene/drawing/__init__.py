"""Pictures and meshes.

paint      GPU drawing in the viewport
viewport   redrawing viewports, and telling when Blender is busy
images     charts, as files and as Blender's images
studio     the scratch scene in which figures are rendered
lineup     a row of posed figures, as a picture
film       figures side by side, as a video
nodes      Geometry Nodes groups
meshes     meshes to and from arrays, and a character's skin
"""
