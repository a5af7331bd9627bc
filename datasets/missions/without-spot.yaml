format: 1
text: Inspect truck 1 and truck 2. Do not use Spot.
world: yard
robots: [spot, husky, jackal]
checks: {described: [truck_1, truck_2], idle: [spot_1]}
