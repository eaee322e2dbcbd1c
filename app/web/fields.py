"""Field types that the features' schemas share."""

import re
from typing import Annotated, Generic, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from app.addresses import MAX_ADDRESS, absolute, without_credentials
from app.storage.tables import Status

T = TypeVar("T")

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    """Without NUL, which Postgres refuses, and half emoji, which JavaScript makes when it cuts a string."""
    return _UNSTORABLE.sub("", text)


def cut(length: int) -> BeforeValidator:
    """Text from a page is cut to length, not refused: the user cannot mend it."""
    return BeforeValidator(lambda value: storable(value[:length]) if isinstance(value, str) else value)


def _web_address(url: str) -> str:
    address = absolute(url)
    if address is None:
        raise ValueError("it must be a whole address that starts with http:// or https://")
    return without_credentials(address)


CLEANED = BeforeValidator(lambda value: storable(value) if isinstance(value, str) else value)
WebAddress = Annotated[str, Field(max_length=MAX_ADDRESS), CLEANED, AfterValidator(_web_address)]
Title = Annotated[str, cut(500)]
LanguageTag = Annotated[str, cut(35), Field(description="The page's `lang` attribute, such as `en-GB`.")]


class Input(BaseModel):
    """A misspelt field is an error, not a silent default."""

    model_config = ConfigDict(extra="forbid")


class Output(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Work(Output):
    id: str
    status: Status
    error: str | None


class Listing(BaseModel, Generic[T]):
    items: list[T]
    total: int
