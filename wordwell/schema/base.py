"""What all options share: strict names, and refusals in the API's words."""

import re
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from wordwell.errors import WordwellError
from wordwell.schema.gensim_names import no_such_option

_NAME = r"^[A-Za-z0-9][A-Za-z0-9._-]*$"
Name = Annotated[str, Field(pattern=_NAME, max_length=100)]
"""An id or an alias. It is safe as one part of a path."""


def option(help: str, default: Any = None, **bounds: Any) -> Any:
    return Field(default, description=help, **bounds)


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


OptionsT = TypeVar("OptionsT", bound=BaseModel)
_PLACES = ("body", "query", "path", "header")


def parse_options(kind: type[OptionsT], values: dict[str, Any], strict: bool | None = None) -> OptionsT:
    """Check keyword options from Python or the command line, failing as the API would."""
    try:
        return kind.model_validate(values, strict=strict)
    except ValidationError as error:
        raise invalid_request(error.errors()[0]) from None


def invalid_request(problem: Any) -> WordwellError:
    """One of pydantic's error records as our error."""
    names = [str(part) for part in problem["loc"] if part not in _PLACES]
    if problem["type"] != "extra_forbidden":  # pydantic also names the branch of a union that it tried
        names = [name for name in names if re.fullmatch(r"\w+", name) and name not in ("str", "int", "float")]
    param = ".".join(names)
    reason = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "extra_forbidden":
        reason = no_such_option(param)
    elif problem.get("ctx", {}).get("pattern") == _NAME:
        reason = "use letters, digits, dots, dashes and underscores, with a letter or digit first"
    if not param:
        return WordwellError("invalid_request", f"{reason[:1].upper()}{reason[1:]}.")
    return WordwellError("invalid_request", f"{param}: {reason}.", param=param)
