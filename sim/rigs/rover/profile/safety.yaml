format: 2
before_motion: The robot rolls 10 cm to and fro. Is everyone clear of it?
