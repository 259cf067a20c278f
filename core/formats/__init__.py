"""Files that Winded reads and writes itself.

Motion:
    bvh, kinect, takes           skeletons as clips, and as recordings for takes
    c3d_trial                    a C3D file as a clip, by way of
    c3d_layout, c3d, c3d_plates  its header, its frames and its force plates
    fbx, gltf                    a look at a file before Blender imports it
    blend                        a look at a file that Blender has written
    rates                        frame rates that files have rounded

Tables:
    tables, timestamps           numbers and times, however they are written
    ground_points                a path
    series, opensim              measurements, written

Winded's own:
    documents                    JSON with a kind and a version, such as
    bone_maps, marker_maps       which bone plays a role, and which marker a landmark
    archives, shares             arrays in a zip, and in a short text
"""
