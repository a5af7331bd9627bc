# The faults that are particular to this rig. Those of its parts follow from rig.yaml.
# An edit puts one of its values, chosen by the seed, in each of a target's places.
format: 1

edits:
  - kind: wrong_serial
    values: ["{serial}"]
    targets:
      front_camera: [{file: launch/multi_camera.launch, pattern: 'name="serial_no_front"\s+default="([^"]*)"'}]
      left_wrist_camera: [{file: launch/multi_camera.launch, pattern: 'name="serial_no_left"\s+default="([^"]*)"'}]
      right_wrist_camera: [{file: launch/multi_camera.launch, pattern: 'name="serial_no_right"\s+default="([^"]*)"'}]

  - kind: wrong_usb_address
    values: [1-13, 1-14, 3-1, 3-2, 3-4.1]
    targets:
      left_can_adapter: [{file: can_config.py, pattern: '"([^"]*):1\.0":\s*"can_left:'}]
      right_can_adapter: [{file: can_config.py, pattern: '"([^"]*):1\.0":\s*"can_right:'}]

  - kind: wrong_adapter_count
    values: ["3"]
    targets:
      can_config: [{file: can_config.py, pattern: '^EXPECTED_CAN_COUNT = (\d+)'}]

  - kind: missing_file
    values: [config/ik_param.yaml, config/ik_params.yml, config/old/ik_params.yaml]
    targets:
      ik_params: [{file: launch/teleop.launch, pattern: 'name="ik_params"\s+value="([^"]*)"'}]

user_packages:
  pinocchio: |
    """Stands in for an old Pinocchio from `pip install --user`, built without CasADi."""

    __version__ = "2.6.21"
