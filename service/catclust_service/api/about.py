"""What the service offers, and how it is doing."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from pydantic import BaseModel, Field

from catclust.criteria import CRITERIA
from catclust.hierarchy import LINKAGES
from catclust.measures import MEASURES
from catclust_service.api.access import NEEDS_KEY, service_of
from catclust_service.problems import Problem

router = APIRouter(tags=["service"])


class Method(BaseModel):
    name: str
    description: str


class Measure(Method):
    paper_name: str | None = Field(description="Its name in Cibulková, Šulc, Sirota and Řezanková (2019).")
    type: Literal["nominal", "binary", "mixed"]
    takes_weights: bool = Field(description="Whether it accepts `variable_weights`.")


class Criterion(Method):
    best: Literal["max", "min"] | None = Field(description="Which end marks the best k, if either.")
    on_request: bool = Field(description="Whether it is given only when `criteria` names it.")


class Methods(BaseModel):
    measures: list[Measure]
    linkages: list[Method]
    criteria: list[Criterion]


class Health(BaseModel):
    status: Literal["ok"]


@router.get("/v1/measures", dependencies=NEEDS_KEY)
async def list_measures() -> Methods:
    """The measures, linkages and criteria for clustering rows."""
    return Methods(
        measures=[Measure.model_validate(each, from_attributes=True) for each in MEASURES.values()],
        linkages=[Method(name=name, description=description) for name, description in LINKAGES.items()],
        criteria=[Criterion.model_validate(each, from_attributes=True) for each in CRITERIA.values()],
    )


@router.get("/healthz")
async def check_health() -> Health:
    """200 while the process answers."""
    return Health(status="ok")


@router.get("/readyz")
def check_readiness(request: Request) -> Health:
    """200 once the store answers and a worker has its kernels compiled; 503 until then."""
    service = service_of(request)
    if service.stopping or not service.pool.warm:
        raise Problem(
            "not_ready", "The service is stopping." if service.stopping else "No worker is warm yet."
        )
    service.store.queue.get("")
    return Health(status="ok")


@router.get(
    "/metrics",
    dependencies=NEEDS_KEY,
    response_class=Response,
    responses={200: {"content": {"text/plain": {"schema": {"type": "string"}}}}},
)
def read_metrics(request: Request) -> Response:
    """Totals for Prometheus. None names a tenant."""
    return Response(request.app.state.metrics.text(service_of(request)), media_type=CONTENT_TYPE_PLAIN_0_0_4)
