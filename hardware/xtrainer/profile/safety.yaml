format: 2
before_motion: Both followers are about to go to their start pose, then follow the leaders. Is everyone clear, with the emergency stop in reach?
