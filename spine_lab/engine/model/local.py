"""A small vision-language model that runs in this process, and answers questions about pictures."""

import base64
import io
import json
import threading
from typing import Any

import PIL.Image

from spine_lab.engine.model import hub
from spine_lab.engine.model.background import TIMEOUT_S
from spine_lab.engine.model.turns import ModelError, Request, Turn

MAX_TOKENS = 60


class LocalVisionModel:
    """A Model from Hugging Face or a folder, such as SmolVLM.

    So small a model cannot write to a schema. It is asked each field's description as a question.
    """

    def __init__(self, name: str) -> None:
        self.name, self._lock = f"local:{name}", threading.Lock()
        self._processor, self._model = hub.load_pretrained(name, "AutoModelForImageTextToText")
        if hasattr(images := self._processor.image_processor, "do_image_splitting"):
            images.do_image_splitting = False  # Its tiles take up to 17 times as long.

    def reply(self, request: Request) -> Turn:
        """Fill in the answer's fields, each of which is a yes or no, or a text."""
        if isinstance(content := request.messages[0]["content"], str):
            raise ModelError(f"{self.name} answers only questions about a picture")
        picture = PIL.Image.open(io.BytesIO(base64.b64decode(content[0]["source"]["data"])))
        answer: dict[str, bool | str] = {}
        with self._lock:
            for name, field in request.answer_schema["properties"].items():
                ask = self._agrees if field["type"] == "boolean" else self._says
                try:
                    answer[name] = ask(picture, field["description"])
                except (RuntimeError, ValueError) as error:
                    raise ModelError(f"{self.name} failed: {str(error)[:300]}") from None
        return Turn(content=[{"type": "text", "text": json.dumps(answer)}])

    def _agrees(self, picture: PIL.Image.Image, question: str) -> bool:
        reply = self._says(picture, f"{question} Answer yes or no.", 3)
        if not reply.lower().startswith(("yes", "no")):
            raise ModelError(f"{self.name} answered {reply!r} to: {question}")
        return reply.lower().startswith("yes")

    def _says(self, picture: PIL.Image.Image, question: str, tokens: int = MAX_TOKENS) -> str:
        content = [{"type": "image"}, {"type": "text", "text": question}]
        prompt = self._processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        inputs: Any = self._processor(text=prompt, images=[picture], return_tensors="pt")
        inputs = inputs.to(self._model.device, dtype=self._model.dtype)
        output = self._model.generate(
            **inputs, max_new_tokens=tokens, do_sample=False, max_time=TIMEOUT_S
        )
        new = output[0, inputs["input_ids"].shape[1] :]
        return str(self._processor.decode(new, skip_special_tokens=True)).strip()
