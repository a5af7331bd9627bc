# Failure modes and common signatures come from the devices. Only what is particular goes here.
format: 2
signatures:
  - {pattern: 'CAN (socket|port) can_left', parts: [left_can_adapter]}
  - {pattern: 'CAN (socket|port) can_right', parts: [right_can_adapter]}
  - {pattern: 'Interface __init__ ERROR', parts: [can_adapter]}
