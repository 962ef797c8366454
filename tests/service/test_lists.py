"""Lists as queries open them, on a folder and on S3."""

import asyncio
import time

import pytest
from wordwell.app.open_lists import OpenLists

from wordwell.errors import WordwellError
from wordwell.service.store.lookups import REMEMBER_SECONDS


def test_an_open_list_is_the_same_object_until_its_keys_change(service_on):
    service, neighbour, far = service_on(), service_on(), service_on("far")

    async def check():
        lists = OpenLists(service)
        service.lists.set("stock", ["a", "b"])
        first, second = await asyncio.gather(lists.open("stock"), lists.open("stock"))
        service.lists.set("stock", ["a", "b"])
        assert first is second is await lists.open("stock") and first.keys == ("a", "b")
        neighbour.lists.set("stock", ["a", "c"])
        assert (await lists.open("stock")).keys == ("a", "c")
        far.lists.delete("stock")
        time.sleep(REMEMBER_SECONDS)
        with pytest.raises(WordwellError, match="no list 'stock'"):
            await lists.open("stock")

    asyncio.run(check())


def test_a_list_past_the_limit_is_refused_and_the_old_one_stays(service_on):
    lists = service_on(list_keys=2).lists
    lists.set("stock", ["a", "b"])
    with pytest.raises(WordwellError, match="WORDWELL_MAX_LIST_KEYS"):
        lists.set("stock", ["a", "b", "c"])
    assert lists.get("stock").keys == ["a", "b"]


def test_lists_are_paged_in_order_of_name(service):
    names = sorted(["stock", "Stock", "sTock", "9", "s_", "keys", "Z" * 100])
    for name in names:
        service.lists.set(name, [name] * 500)
    first = service.lists.page(3)
    assert [each.name for each in first.results + service.lists.page(9, first.next).results] == names
