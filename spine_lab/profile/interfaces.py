"""interfaces.yaml: how the host reaches each device, and so where each signal comes from."""

from typing import Annotated, Any

from pydantic import BeforeValidator, SerializeAsAny

from spine_lab.devices.device import Device
from spine_lab.devices.registry import device_kind
from spine_lab.profile.schema import Category


def _as_its_kind(data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    fields = {str(key).lower(): value for key, value in data.items()}
    driver = str(fields.get("driver", "")).lower()
    return device_kind(driver).model_validate(fields | {"driver": driver})


class Interfaces(Category):
    """Each device's settings, by part name."""

    interfaces: dict[str, Annotated[SerializeAsAny[Device], BeforeValidator(_as_its_kind)]]
