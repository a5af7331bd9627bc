# A setting that `holds` a binding must match what is seen live. Changes to anything that is not
# listed here are found by comparison with the last software that worked.
format: 2
settings:
  adapter_count: {part: can_config, file: can_config.py, pattern: '^EXPECTED_CAN_COUNT\s*=\s*(\d+)', equals: "2"}
  left_can_usb_address:
    part: left_can_adapter
    file: can_config.py
    pattern: '"([^"]*):1\.0":\s*"can_left:'
    holds: usb_port
  right_can_usb_address:
    part: right_can_adapter
    file: can_config.py
    pattern: '"([^"]*):1\.0":\s*"can_right:'
    holds: usb_port
  front_camera_serial:
    part: front_camera
    file: launch/multi_camera.launch
    pattern: 'name="serial_no_front"\s+default="([^"]*)"'
    holds: serial
  left_wrist_camera_serial:
    part: left_wrist_camera
    file: launch/multi_camera.launch
    pattern: 'name="serial_no_left"\s+default="([^"]*)"'
    holds: serial
  right_wrist_camera_serial:
    part: right_wrist_camera
    file: launch/multi_camera.launch
    pattern: 'name="serial_no_right"\s+default="([^"]*)"'
    holds: serial
  ik_params:
    part: teleoperation
    file: launch/teleop.launch
    pattern: 'name="ik_params"\s+value="([^"]*)"'
    names_a_file: true
