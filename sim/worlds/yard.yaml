# A warehouse yard. Lengths in metres. A building is x, y, length, width.
format: 1
start: office
radio_range: 300
regions:
  office: [0, 0]
  dock_1: [30, 0]
  dock_2: [60, 0]
  dock_3: [90, 0]
  aisle_1: [0, 30]
  aisle_2: [30, 30]
  aisle_3: [60, 30]
  fuel_depot: [90, 30]
  workshop: [0, 60]
  scrap_heap: [30, 60]
  mezzanine: [60, 60]
  vault: [130, 30]
roads: [[office, dock_1], [dock_1, dock_2], [dock_2, dock_3], [office, aisle_1], [aisle_1, aisle_2],
  [aisle_2, aisle_3], [aisle_3, fuel_depot], [dock_1, aisle_2], [dock_3, fuel_depot],
  [aisle_1, workshop], [aisle_2, scrap_heap], [aisle_3, mezzanine]]
terrain: {scrap_heap: mud, mezzanine: stairs}
buildings: [[15, 15, 14, 12], [60, 15, 40, 8], [15, 45, 12, 10], [45, 45, 10, 10],
  [130, 39, 20, 1], [130, 21, 20, 1], [121, 30, 1, 20], [139, 30, 1, 20]]
objects:
  forklift_1: {at: [-4, 63], attributes: {colour: yellow, condition: damaged}}
  truck_1: {at: [33, -5], attributes: {colour: white, state: full}}
  truck_2: {at: [93, -5], attributes: {colour: blue, state: empty}}
  valve_1: {at: [94, 34], attributes: {state: open}}
  crate_1: {at: [62, 62], attributes: {condition: intact}}
  crate_2: {at: [58, -5], known: false, attributes: {condition: damaged}}
  crate_3: {at: [-5, 27], known: false, attributes: {condition: intact}}
  barrel_1: {at: [86, 35], known: false, attributes: {colour: red, condition: leaking}}
  barrel_2: {at: [95, 26], known: false, attributes: {colour: blue, condition: intact}}
  barrel_3: {at: [26, 34], known: false, attributes: {colour: blue, condition: intact}}
  container_1: {at: [132, 32], attributes: {state: closed}}
