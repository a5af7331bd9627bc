format: 1
text: Have Spot go to the workshop, then dock 2, then return to the office.
world: yard
robots: [spot, jackal]
checks: {order: [workshop, dock_2], ends_at: {spot_1: office}}
