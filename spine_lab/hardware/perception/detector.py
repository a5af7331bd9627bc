"""Finds named objects in a colour image, with an open-vocabulary model from Hugging Face."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from spine_lab.engine.errors import InputError
from spine_lab.engine.model import hub

DEFAULT_MODELS = {"cpu": "google/owlvit-base-patch32", "cuda": "google/owlv2-base-patch16-ensemble"}
"""OWLv2 is the more accurate. It works on six times as many patches, too many for a CPU."""

THRESHOLD = 0.1
EVEN_SCORE, STEEPNESS = 0.18, 2.4
"""A box with this score is right half of the time, and the log odds rise this much with the
score's. benchmarks/perception.py fits both, for OWL-ViT."""

MAX_OVERLAP, MAX_INSIDE = 0.5, 0.8
"""A box repeats a better one of its label above the first intersection over union, or if more than
the second share of the smaller lies in the other. With two labels, the second is the least IoU."""

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in pixels from the image's top left corner."""


class Detection(NamedTuple):
    """An object in one image. `confidence` is the chance that it is real, from 0 to 1."""

    label: str
    box: Box
    confidence: float


Detector = Callable[[NDArray[np.uint8], Sequence[str]], Iterable[Detection]]
"""Takes an RGB image and the labels to look for."""


class OwlDetector:
    """A Detector on an OWL-ViT or OWLv2 model: its name on Hugging Face, or its folder.

    Boxes with a raw score under `threshold` are dropped.
    """

    def __init__(self, model: str | None = None, threshold: float = THRESHOLD) -> None:
        if not 0 < threshold < 1:
            raise InputError(f"a detector's threshold lies between 0 and 1, not at {threshold}")
        self.name, self._threshold = model or DEFAULT_MODELS[hub.device()], threshold
        self._processor, self._model = hub.load_pretrained(
            self.name, "AutoModelForZeroShotObjectDetection"
        )
        if (kind := self._model.config.model_type) not in ("owlvit", "owlv2"):
            raise InputError(f"{self.name} is a {kind} model; name an OWL-ViT or an OWLv2")

    def __call__(self, image: NDArray[np.uint8], labels: Sequence[str]) -> list[Detection]:
        """Return the objects in an RGB image, the most confident first."""
        if not labels:
            return []
        height, width = image.shape[:2]
        found = self._run(image, labels)
        boxes = np.clip(found["boxes"].float().cpu().numpy(), 0, [width, height] * 2).tolist()
        scored = zip(found["labels"].tolist(), boxes, found["scores"].tolist(), strict=True)
        return without_repeats(
            Detection(labels[index], tuple(box), confidence_of(score))
            for index, box, score in scored
        )

    def _run(self, image: NDArray[np.uint8], labels: Sequence[str]) -> Any:
        import torch

        inputs = self._processor(
            text=[[f"a photo of a {label}" for label in labels]],
            images=PIL.Image.fromarray(image),
            truncation=True,
            return_tensors="pt",
        ).to(self._model.device)
        # On a CPU that has it, bfloat16 doubles the frame rate.
        cpu: dict[str, bool] = getattr(torch.cpu, "get_capabilities", dict)()
        has_bfloat16 = cpu.get("avx512_bf16", False)
        with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16):
            outputs = self._model(**inputs)
        return self._processor.post_process_grounded_object_detection(
            outputs, threshold=self._threshold, target_sizes=[image.shape[:2]]
        )[0]


def confidence_of(score: float) -> float:
    """Turn a model's raw score into the chance that its box is right."""
    right, wrong = score * (1 - EVEN_SCORE), (1 - score) * EVEN_SCORE
    return float(right**STEEPNESS / (right**STEEPNESS + wrong**STEEPNESS))


def without_repeats(detections: Iterable[Detection]) -> list[Detection]:
    """Keep the most confident box of each object. The model often boxes its parts as well."""
    kept: list[Detection] = []
    for new in sorted(detections, key=lambda each: -each.confidence):
        if area(new.box) >= 1 and not any(_repeats(new, old) for old in kept):
            kept.append(new)
    return kept


def _repeats(new: Detection, old: Detection) -> bool:
    if new.label != old.label:
        return overlap(new.box, old.box) > MAX_INSIDE  # A rider is not a repeat of a bicycle.
    inside = _shared_area(new.box, old.box) / min(area(new.box), area(old.box))
    return overlap(new.box, old.box) > MAX_OVERLAP or inside > MAX_INSIDE


def area(box: Box) -> float:
    """Return a box's area, in pixels."""
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def overlap(one: Box, other: Box) -> float:
    """Return two boxes' intersection over their union."""
    shared = _shared_area(one, other)
    return shared / (area(one) + area(other) - shared)


def _shared_area(one: Box, other: Box) -> float:
    left, top = max(one[0], other[0]), max(one[1], other[1])
    return area((left, top, min(one[2], other[2]), min(one[3], other[3])))
