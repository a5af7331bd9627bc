format: 1
text: Go to the village.
world: storm
robots: [spot, husky]
faults:
  - {kind: blocked_road, target: lane_2 bridge}
checks: {reached: [village]}
