"""Model access: "give me an instance of this schema, using these tools"."""

from spine_lab.engine.budget import Budget
from spine_lab.engine.model.factory import ModelChoice, open_model
from spine_lab.engine.model.session import ModelSession, Refused, Tool
from spine_lab.engine.model.turns import Model, ModelError, Request, Turn, Usage

__all__ = [
    "Budget",
    "Model",
    "ModelChoice",
    "ModelError",
    "ModelSession",
    "Refused",
    "Request",
    "Tool",
    "Turn",
    "Usage",
    "open_model",
]
