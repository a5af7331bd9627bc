format: 1
text: If you find a leaking barrel, inspect the valve.
world: yard
robots: [spot, husky, jackal, uav]
checks: {found_one: [leaking barrel], described: [valve_1]}
