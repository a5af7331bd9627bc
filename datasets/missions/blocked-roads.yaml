format: 1
text: Find the blocked roads and report them.
world: storm
robots: [spot, husky, jackal, uav]
faults:
  - {kind: blocked_road, target: crossroads lane_2}
  - {kind: blocked_road, target: orchard farmhouse}
checks: {blocked_roads: true}
