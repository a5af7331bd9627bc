# Changes to anything that is not listed here are found by comparison with the last software that
# worked.
format: 2
settings:
  camera_serial: {part: camera, file: robot.ini, section: camera, key: serial, holds: serial}
  bitrate: {part: can_adapter, file: robot.ini, section: drive, key: bitrate, equals: "1000000"}
