format: 1
text: Inspect truck 2 and the forklift.
world: yard
robots: [spot, jackal]
faults:
  - {kind: dead, target: spot_1, at_s: 15}
checks: {described: [truck_2, forklift_1]}
