# The faults of this rig's software. Those of its parts follow from sim/faults.yaml.
# At each of a target's places, an edit puts one of its `values`, chosen by the seed, or adds its
# `shift`. One that `trades` exchanges two values, or the sockets or the units that they name.
format: 1

edits:
  - kind: wrong_serial
    text: its setting has a serial that no camera has
    values: ["{serial}"]
    targets:
      front_camera: [{file: launch/multi_camera.launch, pattern: 'name="serial_no_front"\s+default="([^"]*)"'}]
      left_wrist_camera: [{file: launch/multi_camera.launch, pattern: 'name="serial_no_left"\s+default="([^"]*)"'}]
      right_wrist_camera: [{file: launch/multi_camera.launch, pattern: 'name="serial_no_right"\s+default="([^"]*)"'}]

  - kind: wrong_usb_address
    text: the set-up script has it at another USB socket
    values: [1-13, 1-14, 3-1, 3-2, 3-4.1]
    targets:
      left_can_adapter: [{file: can_config.py, pattern: '"([^"]*):1\.0":\s*"can_left:'}]
      right_can_adapter: [{file: can_config.py, pattern: '"([^"]*):1\.0":\s*"can_right:'}]

  - kind: wrong_adapter_count
    text: it expects three adapters
    values: ["3"]
    targets:
      can_config: [{file: can_config.py, pattern: '^EXPECTED_CAN_COUNT = (\d+)'}]

  - kind: missing_file
    text: the launch file names a file that is not there
    values: [config/ik_param.yaml, config/ik_params.yml, config/old/ik_params.yaml]
    targets:
      ik_params: [{file: launch/teleop.launch, pattern: 'name="ik_params"\s+value="([^"]*)"'}]

  - kind: wrong_bitrate
    text: the set-up script gives it another bit rate
    values: ["125000", "250000", "500000"]
    targets:
      left_can_adapter: [{file: can_config.py, pattern: '"can_left:(\d+)"'}]
      right_can_adapter: [{file: can_config.py, pattern: '"can_right:(\d+)"'}]

  - kind: wrong_link_name
    text: the launch file has another name for its link
    values: [can0, can1, can_piper]
    targets:
      left_can_adapter: [{file: launch/start_ms_piper.launch, pattern: '(?s)"piper_left".*?"can_port" value="([^"]*)"'}]
      right_can_adapter: [{file: launch/start_ms_piper.launch, pattern: '(?s)"piper_right".*?"can_port" value="([^"]*)"'}]

  - kind: swapped_serials
    text: the wrist cameras' serials are exchanged in the launch file
    trades: values
    targets:
      left_wrist_camera: &wrists
        - {file: launch/multi_camera.launch, pattern: 'name="serial_no_left"\s+default="([^"]*)"'}
        - {file: launch/multi_camera.launch, pattern: 'name="serial_no_right"\s+default="([^"]*)"'}

  - kind: swapped_cameras
    text: the wrist cameras are on each other's arms
    trades: units
    targets:
      left_wrist_camera: *wrists

  - kind: wrong_frame_rate
    text: it asks for a frame rate that the cameras lack
    values: ["25", "45", "120"]
    targets:
      cameras: [{file: launch/multi_camera.launch, pattern: 'name="fps"\s+default="([^"]*)"'}]

  - kind: wrong_master_uri
    text: ROS_MASTER_URI names a master that is not there
    values: ["127.0.0.1:11312", "127.0.0.1:11411", "localhost:1131"]
    targets:
      environment: [{file: setup.env, pattern: '^export ROS_MASTER_URI=http://(\S+)'}]

  - kind: wrong_pythonpath
    text: PYTHONPATH leads elsewhere
    values: [devel/lib, source, /opt/ros/noetic/lib/python3/dist-packages]
    targets:
      environment: [{file: setup.env, pattern: '^export PYTHONPATH=(\S+)'}]

  - kind: syntax_error
    text: a slip of the keyboard is in its code
    values: ["", ";"]
    targets:
      can_config: [{file: can_config.py, pattern: '^def main\(\) -> None(.?)$'}]
      arms: [{file: src/piper/arm_node.py, pattern: '^def main\(\) -> None(.?)$'}]

  - kind: wrong_key
    text: a key of its parameter file is misspelt
    values: [joint, Joints, links]
    targets:
      ik_params: [{file: config/ik_params.yaml, pattern: '^(\w+):\s*$'}]

user_packages:
  pinocchio: |
    """Stands in for an old Pinocchio from `pip install --user`, built without CasADi."""

    __version__ = "2.6.21"

ports: {master: 11311}
