"""What the analyses start from: one loaded input, and a model that can place it on the plane."""

from dataclasses import dataclass

from midimood.errors import ModelError, ReadError
from midimood.features.inputs import KINDS, Material
from midimood.inference.classifying import prepare
from midimood.inference.model import Model, ModelLike
from midimood.music import Piece, Source


@dataclass(frozen=True, eq=False)
class Subject:
    model: Model
    kind: str
    material: Material

    @classmethod
    def of(
        cls, source: Source, model: ModelLike, purpose: str, *, media: tuple[str, ...]
    ) -> "Subject":
        """Load a source for `purpose`, which takes only these `media`."""
        chosen, loaded = prepare(source, model)
        if chosen.members:
            raise ModelError(f"{purpose} needs a model of one input, but {chosen.name} is fused")
        [(kind, material)] = loaded.items()
        if KINDS[kind].medium not in media:
            raise ReadError(f"{purpose} takes {' or '.join(media)}, not {KINDS[kind].medium}")
        return cls(chosen, kind, material)

    @property
    def piece(self) -> Piece | None:
        return self.material if isinstance(self.material, Piece) else None
