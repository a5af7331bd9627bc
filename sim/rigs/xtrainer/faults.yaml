# The faults of this rig's software. Those of its parts follow from sim/faults.yaml.
# At each of a target's places, an edit puts one of its `values`, chosen by the seed, or adds its
# `shift`. One that `trades` exchanges two values, or the sockets or the units that they name.
format: 1

needs_usb3: [top_camera_cable, left_wrist_camera_cable, right_wrist_camera_cable]

edits:
  - kind: wrong_serial
    text: its setting has a serial that no camera has
    values: ["{serial}"]
    targets:
      top_camera: [{file: dobot_settings.ini, section: CAMERA, key: top}]
      left_wrist_camera: [{file: dobot_settings.ini, section: CAMERA, key: left}]
      right_wrist_camera: [{file: dobot_settings.ini, section: CAMERA, key: right}]

  - kind: wrong_port
    text: its setting names another port
    values: [/dev/ttyUSB4, /dev/ttyUSB5, /dev/ttyUSB7, /dev/ttyACM0, /dev/ttyACM1]
    targets:
      left_leader: [{file: dobot_settings.ini, section: HAND_LEFT, key: port}]
      right_leader: [{file: dobot_settings.ini, section: HAND_RIGHT, key: port}]
      left_gripper: [{file: dobot_settings.ini, section: GRIPPER_LEFT, key: port}]
      right_gripper: [{file: dobot_settings.ini, section: GRIPPER_RIGHT, key: port}]

  - kind: wrong_subnet
    text: both controllers' addresses are on another subnet
    values: ["0", "1", "2", "15", "50"]
    targets:
      launcher:
        - {file: experiments/launch_nodes.py, pattern: '"left": "192\.168\.(\d+)'}
        - {file: experiments/launch_nodes.py, pattern: '"right": "192\.168\.(\d+)'}

  - kind: wrong_endpoint
    text: it connects to another port than the server's
    values: ["5001", "6000", "6002", "6010", "7001"]
    targets:
      client: [{file: experiments/run_control.py, pattern: '^SERVER_PORT = (\d+)'}]

  - kind: port_taken
    text: it takes the server's port for something else first
    values:
      - "    status_page = host.listen(SERVER_HOST, SERVER_PORT)\n"
      - "    _monitor = host.listen(\"0.0.0.0\", 6001)\n"
      - "    reserved = host.listen(\"localhost\", SERVER_PORT)\n"
    targets:
      launcher:
        - file: experiments/launch_nodes.py
          pattern: '^    host = this_host\(\)\r?\n((?:.*host\.listen.*\n)?)'

  - kind: wrong_version_check
    text: it demands a newer firmware than there is
    values: ["3, 5, 9, 0", "3, 6, 0, 0", "3, 8, 1, 0", "4, 0, 0, 0"]
    targets:
      client: [{file: experiments/run_control.py, pattern: '^OLDEST_FIRMWARE = \((.*)\)'}]

  - kind: wrong_baud
    text: its setting has another baud rate
    values: ["57600", "115200", "1000000"]
    targets:
      left_leader: [{file: dobot_settings.ini, section: HAND_LEFT, key: baud_rate}]
      right_leader: [{file: dobot_settings.ini, section: HAND_RIGHT, key: baud_rate}]

  - kind: wrong_servo_id
    text: its setting has another servo id
    values: ["1", "20", "23"]
    targets:
      left_gripper: [{file: dobot_settings.ini, section: GRIPPER_LEFT, key: id}]
      right_gripper: [{file: dobot_settings.ini, section: GRIPPER_RIGHT, key: id}]

  - kind: flipped_sign
    text: the sign of joint 6 is turned round
    values: ["-1"]
    targets:
      left_leader: [{file: dobot_settings.ini, pattern: '(?s)\[HAND_LEFT\].*?joint_signs *= *(?:[^,\n]*, *){5}([-.\d]+)'}]
      right_leader: [{file: dobot_settings.ini, pattern: '(?s)\[HAND_RIGHT\].*?joint_signs *= *(?:[^,\n]*, *){5}([-.\d]+)'}]

  - kind: wrong_offset
    text: the offset of joint 5 is 0.15 rad off
    shift: 0.15
    targets:
      left_leader: [{file: dobot_settings.ini, pattern: '(?s)\[HAND_LEFT\].*?joint_offsets *= *(?:[^,\n]*, *){4}([-.\d]+)'}]
      right_leader: [{file: dobot_settings.ini, pattern: '(?s)\[HAND_RIGHT\].*?joint_offsets *= *(?:[^,\n]*, *){4}([-.\d]+)'}]

  - kind: wrong_gripper_range
    text: its open and closed positions are wrong
    values: ["2048, 2400", "3055, 2048", "1500, 2500"]
    targets:
      left_gripper: [{file: dobot_settings.ini, section: GRIPPER_LEFT, key: pos}]
      right_gripper: [{file: dobot_settings.ini, section: GRIPPER_RIGHT, key: pos}]

  - kind: swapped_addresses
    text: the left and right controllers' addresses are exchanged
    trades: values
    targets:
      launcher:
        - {file: experiments/launch_nodes.py, pattern: '"left": "192\.168\.\d+\.(\d+)'}
        - {file: experiments/launch_nodes.py, pattern: '"right": "192\.168\.\d+\.(\d+)'}

  - kind: swapped_serials
    text: the wrist cameras' serials are exchanged in the settings
    trades: values
    targets:
      left_wrist_camera: &wrists [{file: dobot_settings.ini, section: CAMERA, key: left}, {file: dobot_settings.ini, section: CAMERA, key: right}]

  - kind: swapped_cameras
    text: the wrist cameras are on each other's arms
    trades: units
    targets:
      left_wrist_camera: *wrists

  - kind: crossed
    text: the left and the right one are in each other's sockets
    trades: sockets
    targets:
      left_leader_adapter: [{file: dobot_settings.ini, section: HAND_LEFT, key: port}, {file: dobot_settings.ini, section: HAND_RIGHT, key: port}]
      left_gripper_adapter: [{file: dobot_settings.ini, section: GRIPPER_LEFT, key: port}, {file: dobot_settings.ini, section: GRIPPER_RIGHT, key: port}]

  - kind: wrong_frame_rate
    text: it asks for a frame rate that the cameras lack
    values: ["45", "100", "120"]
    targets:
      client: [{file: xtrainer/cameras.py, pattern: '^FPS = (\d+)'}]

  - kind: slow_loop
    text: its control loop runs far too slowly
    values: ["0.25", "0.4"]
    targets:
      client: [{file: experiments/run_control.py, pattern: '^RATE_HZ = ([.\d]+)'}]

  - kind: tight_limit
    text: a safety limit is so tight that any move trips it
    values: ["0.001", "0.002"]
    targets:
      launcher: [{file: xtrainer/guards.py, pattern: '^MAX_START_GAP, MAX_STEP = [.\d]+, ([.\d]+)'}]

  - kind: syntax_error
    text: a slip of the keyboard is in its code
    values: ["", ";"]
    targets:
      launcher: [{file: experiments/launch_nodes.py, pattern: '^def main\(\) -> None(.?)$'}]
      client: [{file: xtrainer/leader.py, pattern: '^class Leader(.?)$'}]

  - kind: wrong_pythonpath
    text: PYTHONPATH leads elsewhere
    values: [.., src, /opt/ros/noetic/lib/python3/dist-packages]
    targets:
      environment: [{file: setup.env, pattern: '^export PYTHONPATH=(\S+)'}]

ports: {launcher: 6001}
