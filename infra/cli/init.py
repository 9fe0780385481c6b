import argparse
import json
import os
import shlex
import shutil
from pathlib import Path

from infra import NEW_DESK
from shared.core import desk as desks
from shared.core.errors import Invalid


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="where to make the desk")
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--name", help="what members call it (default: from the folder's name)")
    examples = sorted(file.parent.name for file in desks.SEEDS.glob("*/desk.toml"))
    start.add_argument("--like", choices=examples, help="copy one of the example desks")


def run(arguments: argparse.Namespace) -> None:
    folder: Path = arguments.folder
    source = desks.SEEDS / arguments.like if arguments.like else NEW_DESK
    for part in source.iterdir():
        if (folder / part.name).exists():
            raise Invalid(f"{folder / part.name} already exists. Choose another folder.")
    shutil.copytree(source, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    (folder / "articles").mkdir(exist_ok=True)
    file = folder / "desk.toml"
    if not arguments.like:
        words = folder.resolve().name.replace("-", " ").replace("_", " ").title()
        name = json.dumps((arguments.name or "").strip() or words, ensure_ascii=False)
        file.write_text(file.read_text("utf-8").replace('"New Help Desk"', name), "utf-8")
    place = shlex.quote(str(folder) if folder.is_absolute() else f"./{folder}")
    # Under `uv run`, the command is not on the shell's own path.
    command = "uv run helpdesk" if "UV_RUN_RECURSION_DEPTH" in os.environ else "helpdesk"
    print(f"Made {file}. Now run: {command} serve --desk {place}")
    print("Then open /admin as Admin, to add your contacts and your documents or website.")
