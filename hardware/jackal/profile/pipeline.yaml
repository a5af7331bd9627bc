# The drivers run already. The commands go through Clearpath's twist_mux, below the joystick.
format: 2
commands:
  roll: {stage: teleoperation, test_drive: base, environment: ros, ready: Rolling|Standing still}
