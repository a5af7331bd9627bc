format: 2
parts:
  can_adapter: {kind: can_adapter}
  lift_wire: {kind: can_wire, via: can_adapter}
  lift: {kind: lift, via: lift_wire}
goals:
  moves: {lift: {}}
