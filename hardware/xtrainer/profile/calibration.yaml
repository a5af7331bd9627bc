# Where this unit's calibration stands in its settings. `rig new` copies it into interfaces.yaml.
# A mark such as `j1 0` says that channel j1 reads 0 at that value.
format: 1
sources:
  - part: left_leader
    file: scripts/dobot_config/dobot_settings.ini
    section: HAND_LEFT
    key: joint_offsets
    marks: [j1 0, j2 0, j3 0, j4 0, j5 0, j6 0]
    ticks_per_value: 651.9
  - part: left_leader
    file: scripts/dobot_config/dobot_settings.ini
    section: HAND_LEFT
    key: gripper_config
    marks: [null, gripper 0, gripper 1]
    ticks_per_value: 11.378
  - part: left_gripper
    file: scripts/dobot_config/dobot_settings.ini
    section: GRIPPER_LEFT
    key: pos
    marks: [gripper 0, gripper 1]
    ticks_per_value: 1
  - part: right_leader
    file: scripts/dobot_config/dobot_settings.ini
    section: HAND_RIGHT
    key: joint_offsets
    marks: [j1 0, j2 0, j3 0, j4 0, j5 0, j6 0]
    ticks_per_value: 651.9
  - part: right_leader
    file: scripts/dobot_config/dobot_settings.ini
    section: HAND_RIGHT
    key: gripper_config
    marks: [null, gripper 0, gripper 1]
    ticks_per_value: 11.378
  - part: right_gripper
    file: scripts/dobot_config/dobot_settings.ini
    section: GRIPPER_RIGHT
    key: pos
    marks: [gripper 0, gripper 1]
    ticks_per_value: 1
