"""What the Feetech and Dynamixel families share: daisy chains of servos on a serial port."""
