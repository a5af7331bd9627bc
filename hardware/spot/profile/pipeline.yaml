# The driver runs already, and Spot is only listened to.
format: 2
commands:
  listen: {stage: teleoperation, run: sleep infinity}
