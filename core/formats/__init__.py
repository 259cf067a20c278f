"""The file formats that Winded reads and writes itself.

Motion:
    bvh             BVH files, read and written
    kinect          Kinect v2 joint recordings
    takes           either of those as a recording, without Blender
    c3d_trial       a C3D or TRC file as a clip with force plates, made from the next six
    c3d_layout      its header and parameters
    c3d             its points and analog channels
    c3d_plates      its force plates
    c3d_segments    its segment rotations
    trc             TRC marker files
    marker_files    the markers of either kind of file
    fbx, gltf       checks before Blender imports a file, and a glTF file's other files
    fbx_records     a binary FBX file as a tree that can be edited
    fbx_edits       edits that make up for what Blender adds to an FBX
    fbx_keying      an exported FBX's joint axes and interpolation, as its source had them
    gltf_takes      an exported glTF's animation, cut into its takes
    contents        the names and notices of a file that Blender's importers forget
    blend           a check that Blender has written a file whole
    rates           frame rates that files have rounded

Tables:
    tables          CSV and similar text, however it is written
    timestamps      time columns, and resampling of uneven times
    ground_points   a path
    series          measurements, written as CSV
    opensim         measurements, written for OpenSim

Winded's own:
    documents       JSON with a kind and a version
    bone_maps       which bone plays each role
    marker_maps     which marker is at each landmark
    archives        arrays in a zip
    shares          arrays of values from 0 to 1 in a short text
"""
