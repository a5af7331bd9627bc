format: 1
text: Hold Husky at the crossroads and hold Jackal at the bridge. Then have Spot map the school.
world: storm
robots: [spot, husky, jackal]
radio_range: 90
checks: {ends_at: {husky_1: crossroads, jackal_1: bridge}, reached: [school by spot_1]}
