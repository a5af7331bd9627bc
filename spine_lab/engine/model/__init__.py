"""Model access: "give me an instance of this schema, using these tools"."""

from spine_lab.engine.model.consultant import Budget, Consultant, Refused, Tool
from spine_lab.engine.model.naming import ModelChoice, open_model
from spine_lab.engine.model.turns import Model, ModelError, Request, Turn, Usage

__all__ = [
    "Budget",
    "Consultant",
    "Model",
    "ModelChoice",
    "ModelError",
    "Refused",
    "Request",
    "Tool",
    "Turn",
    "Usage",
    "open_model",
]
