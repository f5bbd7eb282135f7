"""Lists come newest first, a page at a time."""

from typing import Annotated

from fastapi import Query

from catclust_service.store.catalog import Catalog, Record

Cursor = Annotated[
    str | None, Query(pattern="^[0-9a-f]{32}$", description="The `next_cursor` of the last page.")
]
Limit = Annotated[int, Query(ge=1, le=1000, description="The most items on a page.")]
DEFAULT_LIMIT = 50


def page(
    catalog: Catalog[Record], tenant: str, cursor: str | None, limit: int
) -> tuple[list[Record], str | None]:
    records = catalog.page(tenant, cursor, limit + 1)
    return records[:limit], records[limit - 1].id if len(records) > limit else None
