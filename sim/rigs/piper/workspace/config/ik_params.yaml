# Modified Denavit-Hartenberg rows of a PiPER, from piper_sdk: alpha, a, d, offset.
# Angles in degrees, lengths in metres.
joints:
  - [0, 0, 0.123, 0]
  - [-90, 0, 0, -172.22]
  - [0, 0.28503, 0, -102.78]
  - [90, -0.02198, 0.25075, 0]
  - [-90, 0, 0, 0]
  - [90, 0, 0.091, 0]
