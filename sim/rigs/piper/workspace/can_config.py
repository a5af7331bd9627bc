"""Names each CAN adapter after the USB socket that it is in, and brings it up."""

import sys

from spine_lab.adapters import this_host

EXPECTED_CAN_COUNT = 2

USB_PORTS = {
    "${left_can_adapter_usb_port}:1.0": "can_left:1000000",
    "${right_can_adapter_usb_port}:1.0": "can_right:1000000",
}


def main() -> None:
    """Set up every adapter, or say why not."""
    host = this_host()
    links = [link for link in host.links() if link.kind == "can"]
    if len(links) != EXPECTED_CAN_COUNT:
        sys.exit(
            f"Error: The number of detected CAN modules ({len(links)}) "
            f"does not match the expected number ({EXPECTED_CAN_COUNT})."
        )
    wanted = []
    for link in links:
        address = f"{link.usb_port}:1.0"
        print(f"Interface {link.name} is connected to USB port {address}")
        if address not in USB_PORTS:
            sys.exit(f"Error: USB port {address} is not in USB_PORTS.")
        name, bitrate = USB_PORTS[address].split(":")
        wanted.append((link.name, name, int(bitrate)))
    for old, name, bitrate in wanted:  # Two links that trade names need a third in between.
        host.configure_can(old, bitrate=bitrate, rename=f"to_{name}")
    for _, name, bitrate in wanted:
        host.configure_can(f"to_{name}", bitrate=bitrate, rename=name)
    print("All CAN interfaces are up.")


if __name__ == "__main__":
    main()
