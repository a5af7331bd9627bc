format: 1
scene: {tick_s: 0.02, arms: {}, props: {}, cameras: {}}
parts:
  can_adapter: {kind: can_adapter, link: can_lift, bitrate: 250000}
  lift_wire: {kind: can_wire, via: can_adapter}
  lift: {kind: lift, via: lift_wire}
spares: {can_wire: 2, can_adapter: 1}
run_book:
  programs:
    - {run: python can_up.py}
    - {run: python raise_and_lower.py, ready: Moving}
