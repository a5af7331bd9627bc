format: 1
text: Inspect the forklift and truck 2, then send all robots to aisle 2.
world: yard
robots: [spot, husky, jackal]
checks: {described: [forklift_1, truck_2], ends_at: {spot_1: aisle_2, husky_1: aisle_2, jackal_1: aisle_2}}
