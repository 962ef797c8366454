"""Names that point at models, and the quick way from a reference to a model's id."""

from contextlib import suppress
from pathlib import Path

from wordwell.errors import WordwellError
from wordwell.schema.records import Alias, ModelInfo, Page
from wordwell.service.store.catalog import Catalog, invalid_cursor, name_in, page_of
from wordwell.service.store.ids import kind_of
from wordwell.service.store.lookups import Lookups
from wordwell.service.store.names import is_name
from wordwell.service.store.storage import Storage

DEFAULT, DEMO = "default", "demo"


def check_alias(name: str) -> None:
    if not is_name(name) or kind_of(name):
        raise WordwellError(
            "invalid_request",
            "alias: use up to 100 letters, digits, dots, dashes and underscores, not in the form of an id.",
            param="alias",
        )


def for_reading(ref: str | None) -> str | None:
    """To read `default` is to name no model, so `demo` may stand in. Nothing is built on it or deleted so."""
    return None if ref in ("", DEFAULT) else ref


class Aliases:
    def __init__(self, storage: Storage, data_dir: Path) -> None:
        self._storage = storage
        self._models = Catalog(storage, "model", ModelInfo)
        self._lookups = Lookups(storage, data_dir, self._look_up)

    def get(self, name: str) -> Alias:
        alias = self.find(name)
        if alias is None:
            raise WordwellError(
                "alias_not_found", f"There is no alias {name[:100]!r}. GET /aliases lists them."
            )
        return alias

    def page(self, limit: int = 50, cursor: str | None = None) -> Page[Alias]:
        """In order of name."""
        if cursor and not is_name(cursor):
            raise invalid_cursor()
        return page_of(
            self._storage, self._storage.keys("aliases", _key(cursor) if cursor else ""), limit, self.get
        )

    def set(self, name: str, ref: str) -> Alias:
        """Point `name` at a model in one step."""
        check_alias(name)
        alias = Alias(name=name, model=self.resolve(ref, fresh=True))
        before = None
        with suppress(WordwellError):  # a damaged alias may be replaced
            before = self.find(name)
        self.point(alias)
        if not self._models.has(alias.model):  # deleted this instant
            if before:
                self.point(before)
            else:
                self.delete(name)
            raise self._models.not_found(ref)
        return alias

    def point(self, alias: Alias, *, only_if_free: bool = False) -> None:
        if only_if_free and self._storage.exists(_key(alias.name)):
            return
        # The note comes first, so that `of` can miss no alias; it checks each note against the alias itself.
        self._storage.write(f"{_notes(alias.model)}/{alias.name}.json", alias)
        self._storage.write(_key(alias.name), alias, once=only_if_free)
        self.announce_change()

    def delete(self, name: str) -> None:
        if not (is_name(name) and self._storage.exists(_key(name))):
            self.get(name)
        self._storage.delete(_key(name))
        self.announce_change()

    def of(self, model: str) -> list[str]:
        """The names that point at this model."""
        noted = map(name_in, self._storage.keys(_notes(model)))
        return [name for name in noted if (alias := self.find(name)) and alias.model == model]

    def forget_model(self, model: str) -> None:
        self._storage.delete_folder(_notes(model))
        self.announce_change()

    def resolve(self, ref: str | None, *, fresh: bool = False) -> str:
        """The id of the model that an id or an alias names. None means `default`, or else `demo`."""
        return (not fresh and self.resolve_now(ref)) or self._lookups.fresh(ref)

    def resolve_now(self, ref: str | None) -> str | None:
        """As `resolve`, but in microseconds: None where it would have to ask over the network."""
        return self._lookups.at_once(ref)

    def announce_change(self) -> None:
        self._lookups.announce_change()

    def _look_up(self, ref: str | None) -> str:
        if ref is None:
            if alias := self.find(DEFAULT) or self.find(DEMO):
                return alias.model
            raise WordwellError(
                "model_not_found",
                "No model has the alias `default`. Train or import one, name one with `model`, "
                "or PUT /aliases/default.",
            )
        if self._models.has(ref):
            return ref
        if alias := self.find(ref):
            return alias.model
        raise self._models.not_found(ref)

    def find(self, name: str) -> Alias | None:
        return self._storage.read(_key(name), Alias) if is_name(name) else None


def _key(name: str) -> str:
    return f"aliases/{name}.json"


def _notes(model: str) -> str:
    return f"aliased/{model}"
