"""Bone names that rig conventions and the sample rigs give to the checked roles."""

CHECKED = ("pelvis", "head", "upper_arm.L", "forearm.L", "hand.L", "thigh.R", "shin.R", "foot.R")
CONVENTIONS = {
    "mixamo": "Hips Head LeftArm LeftForeArm LeftHand RightUpLeg RightLeg RightFoot",
    "character_creator": "Hip Head L_Upperarm L_Forearm L_Hand R_Thigh R_Calf R_Foot",
    "smpl": "Pelvis Head L_Shoulder L_Elbow L_Wrist R_Hip R_Knee R_Ankle",
    "xsens": "Hips Head LeftShoulder LeftElbow LeftWrist RightHip RightKnee RightAnkle",
    "perception_neuron": "Hips Head LeftArm LeftForeArm LeftHand RightUpLeg RightLeg RightFoot",
    "kinect_brekel": "Hips Head LeftArm LeftForeArm LeftHand RightUpLeg RightLeg RightFoot",
    "mb_lab": "pelvis head upperarm_L lowerarm_L hand_L thigh_R calf_R foot_R",
    "makehuman_default": (
        "root head upperarm01.L lowerarm01.L wrist.L upperleg01.R lowerleg01.R foot.R"
    ),
    "makehuman_game_engine": "pelvis head upperarm_l lowerarm_l hand_l thigh_r calf_r foot_r",
    "rigify_metarig": "spine spine.006 upper_arm.L forearm.L hand.L thigh.R shin.R foot.R",
    "vroid": "Hips Head L_UpperArm L_LowerArm L_Hand R_UpperLeg R_LowerLeg R_Foot",
    "3ds_max_biped": "Pelvis Head UpperArm Forearm Hand Thigh Calf Foot",
}
RIGS = {
    "rigs/05_20-daz.bvh": "hip head lShldr lForeArm lHand rThigh rShin rFoot",
    "rigs/135_01.fbx": CONVENTIONS["mixamo"],
    "rigs/AnimationLibrary_Godot_Standard.gltf": (
        "hips head upper_arm.L forearm.L hand.L thigh.R shin.R foot.R"
    ),
    "rigs/CesiumMan.glb": "torso_joint_1 neck_joint_2 L__4_ L__3_ L__2_ R_1 R_2 R_3",
    "rigs/Knight.glb": "hips head upperarm.l lowerarm.l wrist.l upperleg.r lowerleg.r foot.r",
    "rigs/animation-human-jumping-jacks.blend": CONVENTIONS["makehuman_game_engine"],
    "rigs/cryptovoxels.vrm": "Hips Head arm elbow wrist leg knee ankle",
    "rigs/human-female.glb": CONVENTIONS["makehuman_game_engine"],
    "rigs/human-kenney.glb": CONVENTIONS["mixamo"],
    "rigs/jesse_dance.bvh": CONVENTIONS["mixamo"],
    "rigs/m2m-sample-rig.glb": CONVENTIONS["makehuman_game_engine"],
    "rigs/wave_hello.bvh": CONVENTIONS["mixamo"],
    "mocap/clips/walk.bvh": CONVENTIONS["mixamo"],
    "mocap/clips/wave.bvh": CONVENTIONS["mixamo"],
    "mocap/accad/Male1_A5_PickUpBox.bvh": CONVENTIONS["mixamo"],
    "mocap/reactidle/003_genuine.bvh": "pelvis face upper_arm.L forearm.L - thigh.R shin.R foot.R",
}
