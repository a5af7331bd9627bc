format: 1
text: We need a vehicle with room for a load. Which one can take it?
world: yard
robots: [spot, husky, jackal]
needs_model: true
checks: {described: [truck_2]}
