format: 2
name: Field robot
description: A radio, a camera, and a drive on a CAN bus with its emergency stop.
