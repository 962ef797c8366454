"""The page at /, its files at /page/, and Swagger UI. All links are relative, so any path prefix works."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.staticfiles import StaticFiles

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; object-src 'none'"
    ),
    "Cache-Control": "no-cache",  # asked for again by ETag, so that an upgrade never mixes old and new files
}

router = APIRouter(include_in_schema=False)
files = StaticFiles(directory=Path(__file__).parent.parent / "page", check_dir=False)


@router.get("/")
async def index(request: Request) -> Response:
    return await page_file(request, "index.html")


@router.get("/docs")
async def swagger_ui() -> Response:
    return get_swagger_ui_html(
        title="wordwell - Swagger UI",
        openapi_url="openapi.json",
        swagger_js_url="docs/assets/swagger-ui-bundle.js",
        swagger_css_url="docs/assets/swagger-ui.css",
        swagger_favicon_url="page/icon.svg",
        swagger_ui_parameters={"tryItOutEnabled": True, "validatorUrl": None, "defaultModelsExpandDepth": 0},
    )


@router.get("/page/{name:path}")
async def page_file(request: Request, name: str) -> Response:
    response = await files.get_response(name, request.scope)
    response.headers.update(HEADERS)
    return response
