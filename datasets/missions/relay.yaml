format: 1
text: Hold Husky at lane 2 as a relay, then inspect door 1.
world: storm
robots: [husky, spot]
checks: {ends_at: {husky_1: lane_2}, described: [door_1]}
