# The lines of the vendor's script that the profile reads.
EXPECTED_CAN_COUNT=2
USB_PORTS["${left_can_adapter_usb_port}:1.0"]="can_left:1000000"
USB_PORTS["${right_can_adapter_usb_port}:1.0"]="can_right:1000000"
