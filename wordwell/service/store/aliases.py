"""Names that point at models, their histories, and the quick way from a reference to a model's id."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path

from wordwell.errors import WordwellError
from wordwell.schema.aliases import AliasMove
from wordwell.schema.records import Alias, ModelInfo, Page, now
from wordwell.service.store.catalog import Catalog, invalid_cursor, name_in
from wordwell.service.store.ids import kind_of
from wordwell.service.store.lookups import Lookups
from wordwell.service.store.names import is_name, name_key, page_by_name
from wordwell.service.store.storage import Damaged, Mark, Storage

DEFAULT, DEMO = "default", "demo"
MOST_MOVES = 1000  # in one history
_DEFAULT_DELETED = "catalog/default-deleted.json"


class _Record(Alias):
    since: datetime | None = None  # format 1 has none
    earlier: tuple[AliasMove, ...] = ()  # newest first; the last field, so that queries need not read it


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
    """Aliases move, and models are deleted, under the store's lock. So no alias ever dangles."""

    def __init__(self, storage: Storage, data_dir: Path) -> None:
        self._storage = storage
        self._models = Catalog(storage, "model", ModelInfo)
        self._lookups = Lookups(storage, data_dir, self._look_up)

    def find(self, name: str) -> Alias | None:
        return self._storage.read(_key(name), Alias, up_to="earlier") if is_name(name) else None

    def get(self, name: str) -> Alias:
        if alias := self.find(name):
            return alias
        raise _not_found(name)

    def page(self, limit: int = 50, cursor: str | None = None) -> Page[Alias]:
        """In order of name."""
        return page_by_name(self._storage, "aliases", limit, cursor, self.get)

    def moved_at(self, limit: int) -> dict[str, datetime]:
        """When each of the first aliases last moved."""
        page = page_by_name(self._storage, "aliases", limit, None, lambda name: (name, self._moves(name, 1)))
        return {name: moves[0].since for name, moves in page.results if moves}

    def history(self, name: str, limit: int = 50, cursor: str | None = None) -> Page[AliasMove]:
        """The present model first. A cursor is a time, so a move meanwhile shifts no page."""
        moves = self._moves(name)
        if not moves:
            raise _not_found(name)
        if cursor:
            stamps = list(map(_stamp, moves))
            if cursor not in stamps:
                raise invalid_cursor()
            moves = moves[stamps.index(cursor) :]
        exist = self._storage.each(self._models.has, [move.model for move in moves[:limit]])
        results = [
            move.model_copy(update={"deleted": not has}) for move, has in zip(moves, exist, strict=False)
        ]
        return Page(results=results, next=_stamp(moves[limit]) if len(moves) > limit else None)

    def earlier_models(self, name: str) -> list[str]:
        """Those that still exist, each once, the latest first."""
        models = list(dict.fromkeys(move.model for move in self._moves(name)))[1:]
        exist = self._storage.each(self._models.has, models)
        return [model for model, has in zip(models, exist, strict=True) if has]

    def set(self, name: str, ref: str) -> Alias:
        """Point `name` at a model in one step."""
        check_alias(name)
        with self._storage.lock():
            return self._move(name, self.resolve(ref, fresh=True))

    def offer_default(self, model: str) -> None:
        """The first model takes `default`. Once a user has deleted that alias, only a user sets it again."""
        if self._storage.exists(_key(DEFAULT)):
            return
        with self._storage.lock():
            if not any(map(self._storage.exists, (_key(DEFAULT), _DEFAULT_DELETED))) and self._models.has(
                model
            ):
                self._move(DEFAULT, model)

    def roll_back(self, name: str) -> Alias:
        """Point `name` at the model before. Each further rollback goes one further back."""
        with self._storage.lock():
            self.get(name)
            if model := next(self._fallbacks(name), None):
                return self._move(name, model, rolls_back=True)
        raise WordwellError(
            "no_earlier_model",
            f"The alias {name} has no earlier model to go back to. See GET /aliases/{name}/history.",
        )

    def delete(self, name: str) -> None:
        if not (is_name(name) and self._storage.exists(_key(name))):
            raise _not_found(name)
        with self._storage.lock():
            if name == DEFAULT:
                self._storage.disk.with_reserve(lambda: self._storage.write(_DEFAULT_DELETED, Mark()))
            self._storage.delete(_key(name))
        self.announce_change()

    def of(self, model: str) -> list[str]:
        """The names that point at this model."""
        return [name for name in self._noted(model) if (alias := self.find(name)) and alias.model == model]

    def falling_back_on(self, model: str) -> list[str]:
        """The names that one rollback would point at this model."""
        return [name for name in self._noted(model) if model in islice(self._fallbacks(name), 1)]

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

    def migrate(self) -> None:
        """Give the aliases of format 1, whose capitals were not marked, their present keys."""
        for key in list(self._storage.keys("aliases")):
            if key != _key(name := name_in(key)):
                with self._storage.lock(), suppress(Damaged):
                    if record := self._storage.read(key, _Record):
                        self._storage.write(name_key(_notes(record.model), name), Mark())
                        self._storage.write(_key(name), record.model_copy(update={"name": name}), once=True)
                        self._storage.delete(key)

    def _move(self, name: str, model: str, rolls_back: bool = False) -> Alias:
        moves = []
        with suppress(Damaged):  # it may be replaced
            moves = self._moves(name)
        if not moves or moves[0].model != model:
            if rolls_back:
                moves[0].rolled_back = True
            # The note comes first, so that `of` can miss no alias; it checks each note against the alias.
            self._storage.write(name_key(_notes(model), name), Mark())
            record = _Record(name=name, model=model, since=now(), earlier=tuple(moves[: MOST_MOVES - 1]))
            self._storage.write(_key(name), record)
        self.announce_change()
        return Alias(name=name, model=model)

    def _moves(self, name: str, most: int = MOST_MOVES) -> list[AliasMove]:
        record = is_name(name) and self._storage.read(_key(name), _Record, "earlier" if most == 1 else None)
        if not record:
            return []
        since = record.since or now()
        if not record.since and self._models.has(record.model):
            since = self._models.get(record.model).created_at
        return [AliasMove(model=record.model, since=since), *record.earlier]

    def _fallbacks(self, name: str) -> Iterator[str]:
        moves = self._moves(name)
        passed = {move.model for move in moves[:1]}
        for move in moves:
            if not move.rolled_back and move.model not in passed and self._models.has(move.model):
                yield move.model
            passed.add(move.model)

    def _noted(self, model: str) -> list[str]:
        """Every name that has ever pointed at the model."""
        return sorted(set(map(name_in, self._storage.keys(_notes(model)))))

    def _look_up(self, ref: str | None) -> str:
        if ref is None:
            if alias := self.find(DEFAULT) or self.find(DEMO):
                return alias.model
            raise WordwellError(
                "model_not_found",
                "No model has the alias `default`. Name one with `model`, or PUT /aliases/default. "
                "The first model that is trained or imported takes it.",
            )
        if self._models.has(ref):
            return ref
        if alias := self.find(ref):
            return alias.model
        raise self._models.not_found(ref)


def _key(name: str) -> str:
    return name_key("aliases", name)


def _notes(model: str) -> str:
    return f"aliased/{model}"


def _stamp(move: AliasMove) -> str:
    return f"{move.since:%Y%m%d%H%M%S%f}"


def _not_found(name: str) -> WordwellError:
    return WordwellError("alias_not_found", f"There is no alias {name[:100]!r}. GET /aliases lists them.")
