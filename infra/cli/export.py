"""`helpdesk export`: write the articles out as Markdown."""

import argparse
from pathlib import Path

from functions.ingest.importing import markdown, values
from functions.ingest.importing.exporter import export
from functions.ingest.importing.files import found_at
from infra.cli import target
from shared.core.errors import Invalid
from shared.knowledge import imports


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="made if it is not there")
    parser.add_argument(
        "--overwrite", action="store_true", help="replace files that differ from the articles"
    )
    target.add_arguments(parser)


async def run(arguments: argparse.Namespace) -> None:
    async with target.services(arguments) as services:
        articles = await export(services)
        files = {name: markdown.write(article) for name, article in articles.items()}
        _write(arguments.folder, files, overwrite=arguments.overwrite)
        origins = {file.name: file.origin for file in found_at([arguments.folder])}
        await imports.note_copies(services, {origins[name]: article for name, article in articles.items()})


def _write(folder: Path, files: dict[str, bytes], *, overwrite: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    present = {path.name for path in folder.glob("*.md")}
    differing = [name for name in files if name in present and (folder / name).read_bytes() != files[name]]
    if differing and not overwrite:
        raise Invalid(
            f"Nothing was written, since these files differ from the articles: {values.some(differing)}. "
            "Choose another folder, or add --overwrite."
        )
    for name, data in files.items():
        (folder / name).write_bytes(data)
    print(f"Wrote {len(files):,} {'file' if len(files) == 1 else 'files'} to {folder}.")
    if others := sorted(present - files.keys()):
        print(f"Also there, though no article has them: {values.some(others)}.")
