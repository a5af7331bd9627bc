"""What runs on each robot: it refines a subtask into behaviours, over its own live graph."""

from spine_lab.team.refinement.autonomy import Autonomy

__all__ = ["Autonomy"]
