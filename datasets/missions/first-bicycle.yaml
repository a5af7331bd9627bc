format: 1
text: Find a bicycle and inspect it.
world: campus
robots: [spot, jackal]
checks: {found_one: [bicycle]}
