"""`serve --demo`: a first model, trained as any job is, on the prose in Python's standard library."""

import asyncio
import os
import re
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from wordwell.progress_bar import progress_bar
from wordwell.schema.corpora import ReadOptions
from wordwell.schema.records import Job, TrainRequest
from wordwell.service.core import Service
from wordwell.service.jobs.watching import Watcher
from wordwell.service.logs import configure_logs
from wordwell.service.settings import Settings
from wordwell.service.store.aliases import DEMO

_PROSE = re.compile(r'"""(.*?)"""|((?:^[ \t]*#[^\n]*\n)+)', re.DOTALL | re.MULTILINE)
_NOT_LIBRARY = {"site-packages", "dist-packages", "test", "tests", "idle_test", "encodings"}


def library_paragraphs() -> Iterator[str]:
    """The paragraphs of the docstrings and comments, without examples and tables."""
    for folder, subfolders, names in os.walk(sysconfig.get_path("stdlib")):
        subfolders[:] = sorted(set(subfolders) - _NOT_LIBRARY)
        for name in sorted(name for name in names if name.endswith(".py")):
            for docstring, comment in _PROSE.findall(Path(folder, name).read_text("utf-8", "replace")):
                for paragraph in re.split(r"\n\s*\n", docstring or comment.replace("#", "")):
                    words = paragraph.split()
                    if ">>>" not in words and sum(map(str.isalpha, words)) > max(2, len(words) / 2):
                        yield " ".join(words)


def submit_demo(service: Service) -> Job:
    with service.scratch() as folder:
        (folder / "corpus").write_text("\n".join(library_paragraphs()), "utf-8")
        options = ReadOptions(
            name="Python's standard library", format="text", encoding="utf-8", wrapped=False
        )
        corpus = service.corpora.add(folder / "corpus", options)
    return service.jobs.submit(TrainRequest(corpus=corpus.id, alias=DEMO))


async def run_demo(service: Service, url: str) -> None:
    """Only an empty store gets the demo; one that a restart broke off is followed to its end."""
    jobs = service.jobs.page(limit=1).results or [submit_demo(service)]
    if jobs[0].alias != DEMO:
        return
    if not jobs[0].is_final:
        print("Training the demo model. The first start also compiles the kernels, once.", flush=True)
    with progress_bar() as show:
        async for job in Watcher(service).watch(jobs[0].id):
            if not job.is_final:
                show(job.progress)
    if job.model and service.models.has(job.model):
        key = ' -H "Authorization: Bearer $WORDWELL_API_KEY"' if service.settings.api_key else ""
        print(
            f"The demo model is ready. Open {url} or try:\n\n    curl{key} '{url}/similar?word=socket&k=5'\n"
        )
    elif job.error:
        print(f"The demo model failed. {job.error.message}")


if __name__ == "__main__":
    settings = Settings()
    configure_logs(settings.log_level)
    asyncio.run(run_demo(Service(settings), sys.argv[1]))
