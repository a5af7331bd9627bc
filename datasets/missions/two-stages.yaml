format: 1
text: Map the quad and the cafeteria. Then inspect door 1 and door 2.
world: campus
robots: [spot, husky, jackal, uav]
checks: {order: [cafeteria, door_2], described: [door_1, door_2]}
