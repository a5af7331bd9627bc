# The faults that are particular to this rig. Those of its parts follow from rig.yaml.
# An edit puts one of its values, chosen by the seed, in each of a target's places.
format: 1

edits:
  - kind: wrong_port
    values: [/dev/ttyACM0, /dev/ttyACM1, /dev/ttyACM2, /dev/ttyACM3, /dev/ttyACM4, /dev/ttyUSB0]
    targets:
      left_follower: [{file: configs/bimanual.yaml, pattern: '(?s)^robot:.*?left_arm_port: *(\S+)'}]
      right_follower: [{file: configs/bimanual.yaml, pattern: '(?s)^robot:.*?right_arm_port: *(\S+)'}]
      left_leader: [{file: configs/bimanual.yaml, pattern: '(?s)^teleop:.*?left_arm_port: *(\S+)'}]
      right_leader: [{file: configs/bimanual.yaml, pattern: '(?s)^teleop:.*?right_arm_port: *(\S+)'}]

crossings:
  left_follower_adapter:
    - {file: configs/bimanual.yaml, pattern: '(?s)^robot:.*?left_arm_port: *(\S+)'}
    - {file: configs/bimanual.yaml, pattern: '(?s)^robot:.*?right_arm_port: *(\S+)'}
  left_leader_adapter:
    - {file: configs/bimanual.yaml, pattern: '(?s)^teleop:.*?left_arm_port: *(\S+)'}
    - {file: configs/bimanual.yaml, pattern: '(?s)^teleop:.*?right_arm_port: *(\S+)'}
