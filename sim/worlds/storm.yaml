# Farmland after a storm. Lengths in metres. A building is x, y, length, width.
format: 1
start: staging_area
radio_range: 150
regions:
  staging_area: [0, 0]
  lane_1: [40, 0]
  crossroads: [80, 0]
  lane_2: [120, 0]
  bridge: [160, 0]
  village: [200, 0]
  school: [240, 0]
  orchard: [40, 40]
  farmhouse: [80, 40]
  barn: [120, 40]
  marsh: [120, 80]
  substation: [80, -40]
  pasture: [120, -40]
  flooded_field: [160, -40]
roads: [[staging_area, lane_1], [lane_1, crossroads], [crossroads, lane_2], [lane_2, bridge],
  [bridge, village], [village, school], [lane_1, orchard], [orchard, farmhouse],
  [crossroads, farmhouse], [farmhouse, barn], [barn, lane_2], [barn, marsh],
  [crossroads, substation], [substation, pasture], [pasture, lane_2], [pasture, flooded_field]]
terrain: {marsh: mud, flooded_field: water}
buildings: [[62, 20, 12, 10], [100, 20, 14, 12], [220, 16, 18, 10], [100, -20, 8, 8]]
objects:
  generator_1: {at: [76, -44], attributes: {state: stopped, condition: damaged}}
  pole_1: {at: [123, -5], attributes: {condition: intact}}
  pole_2: {at: [44, 44], attributes: {condition: damaged}}
  pole_3: {at: [204, -5], known: false, attributes: {condition: damaged}}
  tractor_1: {at: [125, 44], attributes: {colour: green, condition: intact}}
  tank_1: {at: [121, 81], attributes: {condition: leaking}}
  door_1: {at: [244, 4], attributes: {state: closed}}
  person_1: {at: [76, 45], known: false, attributes: {condition: injured}}
  person_2: {at: [197, -6], known: false, attributes: {condition: unharmed}}
  dog_1: {at: [116, -45], known: false, attributes: {colour: black}}
  truck_1: {at: [45, 95], known: false, attributes: {colour: white, condition: damaged}}
