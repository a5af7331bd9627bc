format: 1
text: Explore (45, 90) with the drone, then find a truck and inspect it.
world: storm
robots: [spot, uav]
checks: {reached: [45 90 by uav_1], described: [truck_1]}
