# The faults that are particular to this rig. Those of its parts follow from rig.yaml.
# An edit puts one of its values, chosen by the seed, in each of a target's places.
format: 1

needs_usb3: [top_camera_cable, left_wrist_camera_cable, right_wrist_camera_cable]

edits:
  - kind: wrong_serial
    values: ["{serial}"]
    targets:
      top_camera: [{file: dobot_settings.ini, section: CAMERA, key: top}]
      left_wrist_camera: [{file: dobot_settings.ini, section: CAMERA, key: left}]
      right_wrist_camera: [{file: dobot_settings.ini, section: CAMERA, key: right}]

  - kind: wrong_port
    values: [/dev/ttyUSB4, /dev/ttyUSB5, /dev/ttyUSB7, /dev/ttyACM0, /dev/ttyACM1]
    targets:
      left_leader: [{file: dobot_settings.ini, section: HAND_LEFT, key: port}]
      right_leader: [{file: dobot_settings.ini, section: HAND_RIGHT, key: port}]
      left_gripper: [{file: dobot_settings.ini, section: GRIPPER_LEFT, key: port}]
      right_gripper: [{file: dobot_settings.ini, section: GRIPPER_RIGHT, key: port}]

  - kind: wrong_subnet
    values: ["0", "1", "2", "15", "50"]
    targets:
      launcher:
        - {file: experiments/launch_nodes.py, pattern: '"left": "192\.168\.(\d+)'}
        - {file: experiments/launch_nodes.py, pattern: '"right": "192\.168\.(\d+)'}

  - kind: wrong_endpoint
    values: ["5001", "6000", "6002", "6010", "7001"]
    targets:
      client: [{file: experiments/run_control.py, pattern: '^SERVER_PORT = (\d+)'}]

  - kind: port_taken
    values:
      - "    status_page = host.listen(SERVER_HOST, SERVER_PORT)\n"
      - "    _monitor = host.listen(\"0.0.0.0\", 6001)\n"
      - "    reserved = host.listen(\"localhost\", SERVER_PORT)\n"
    targets:
      launcher:
        - file: experiments/launch_nodes.py
          pattern: '^    host = this_host\(\)\r?\n((?:.*host\.listen.*\n)?)'

  - kind: wrong_version_check
    values: ["3, 5, 9, 0", "3, 6, 0, 0", "3, 8, 1, 0", "4, 0, 0, 0"]
    targets:
      client: [{file: experiments/run_control.py, pattern: '^OLDEST_FIRMWARE = \((.*)\)'}]
