format: 1
text: It is closing time. Did anyone forget to shut anything?
world: campus
robots: [spot, husky, jackal]
needs_model: true
checks: {described: [door_1]}
