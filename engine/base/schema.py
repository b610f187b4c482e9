"""Array types, and the base of every record that is saved: settings and the parts of a model."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    BaseModel,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    SerializationInfo,
    ValidationInfo,
)

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Texts = NDArray[np.object_]


class Frozen(BaseModel):
    """A checked, unchanging record. Forms and options are built from its fields.

    A field's alias is its key in stored files, which stays when the field is renamed.
    """

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
        validate_by_name=True,
        serialize_by_alias=True,
    )


def _take_array(value: object, info: ValidationInfo) -> NDArray[Any]:
    if isinstance(value, str) and info.context:
        value = info.context.get(value)
    if not isinstance(value, np.ndarray) or value.dtype.kind not in "biuf":
        raise ValueError("an array of numbers is expected")
    return value


def _put_array(array: NDArray[Any], info: SerializationInfo[dict[str, NDArray[Any]]]) -> str:
    name = f"array_{len(info.context)}"
    info.context[name] = array
    return name


# In JSON an array is a name; its numbers travel in the dictionary given as pydantic's context.
Array = Annotated[
    NDArray[Any], PlainValidator(_take_array), PlainSerializer(_put_array, when_used="json")
]
