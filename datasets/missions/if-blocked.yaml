format: 1
text: If the road from the crossroads to lane 2 is blocked, go to the barn. Otherwise go to the pasture.
world: storm
robots: [spot, husky, jackal]
faults:
  - {kind: blocked_road, target: crossroads lane_2}
checks: {reached: [barn], avoided: [pasture]}
