"""The client's aliases and stored lists: what users name themselves."""

from collections.abc import Iterable, Iterator

from wordwell.client.connection import Connection, path_to
from wordwell.errors import WordwellError
from wordwell.schema.aliases import AliasMove
from wordwell.schema.lists import ListInfo
from wordwell.schema.records import Alias


class Names:
    _connection: Connection

    def aliases(self) -> Iterator[Alias]:
        return self._connection.pages(Alias, "/aliases")

    def set_alias(self, name: str, model: str) -> Alias:
        return Alias(**self._connection.call("PUT", path_to("aliases", name), json={"model": model}))

    def alias_history(self, name: str) -> Iterator[AliasMove]:
        """The models that the alias has pointed at, the present one first."""
        return self._connection.pages(AliasMove, path_to("aliases", name, "history"))

    def rollback(self, name: str) -> Alias:
        """Point the alias at the model before. Each further call goes one further back."""
        return Alias(**self._connection.call("POST", path_to("aliases", name, "rollback")))

    def delete_alias(self, name: str) -> None:
        self._connection.call("DELETE", path_to("aliases", name))

    def lists(self) -> Iterator[ListInfo]:
        return self._connection.pages(ListInfo, "/lists")

    def set_list(self, name: str, keys: Iterable[str]) -> ListInfo:
        """Make or replace a list of keys, such as what is in stock, for queries to filter by."""
        if isinstance(keys, str):
            raise WordwellError("invalid_request", "keys: give a list of keys, not one string.", param="keys")
        return ListInfo(**self._connection.call("PUT", path_to("lists", name), json={"keys": list(keys)}))

    def get_list(self, name: str) -> list[str]:
        return self._connection.call("GET", path_to("lists", name))["keys"]

    def delete_list(self, name: str) -> None:
        self._connection.call("DELETE", path_to("lists", name))
