format: 1
text: Inspect the valve, then go to the workshop.
world: yard
robots: [spot, husky]
faults:
  - {kind: lost_link, target: spot_1, at_s: 10, for_s: 150}
checks: {order: [valve_1, workshop]}
