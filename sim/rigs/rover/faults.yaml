# The faults of this robot's software. Those of its parts follow from sim/faults.yaml.
format: 1

edits:
  - kind: wrong_serial
    text: its setting has a serial that no camera has
    values: ["{serial}"]
    targets:
      camera: [{file: robot.ini, section: camera, key: serial}]

  - kind: wrong_bitrate
    text: its link is set up at another bit rate
    values: ["250000", "500000"]
    targets:
      can_adapter: [{file: robot.ini, section: drive, key: bitrate}]

  - kind: wrong_node
    text: its commands go to another node
    values: ["2", "10"]
    targets:
      drive: [{file: robot.ini, section: drive, key: node}]

  - kind: wrong_interface
    text: its setting names an interface that is not there
    values: [eth0, wlan0]
    targets:
      radio: [{file: robot.ini, section: radio, key: interface}]

# The radio is up or down, and one camera cannot crowd a hub.
unmodelled:
  radio: [latency]
  radio_cable: [packet_loss, loose_contact]
  camera_cable: [shared_hub]
