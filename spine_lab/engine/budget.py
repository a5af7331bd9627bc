"""The limits on a language model's use."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Budget:
    """Limits on how much a language model is used.

    Attributes:
        tokens: The total over all conversations, cached tokens included. It is checked before
            each request, so requests in flight can exceed it.
        rounds: The number of rounds in each conversation.
    """

    tokens: int = 2_000_000
    rounds: int = 12
