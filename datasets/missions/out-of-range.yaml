format: 1
text: Inspect door 1.
world: storm
robots: [spot]
radio_range: 90
checks: {described: [door_1]}
