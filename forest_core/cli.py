"""Opens the app, or runs an analysis without a browser."""

import argparse
import gc
import os
import runpy
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from forest_core import InputError, __version__
from forest_core.analysis.catalog import CATALOG
from forest_core.app_folder import app_folder
from forest_core.errors import OUR_FAULT, log_fault
from forest_core.findings import SECOND_FILE, Choice, Question
from forest_core.tables.limits import MAX_FILE_MB

if TYPE_CHECKING:
    from forest_core.analysis.definition import Analysis
    from forest_core.analysis.result import Result


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    if arguments.command != "run":
        _open_app(arguments.port)
        return 0
    try:
        _run(arguments)
    except InputError as error:
        _print([*getattr(error, "__notes__", ())[::-1], *_complaint(error)], sys.stderr)
        return 2
    except KeyboardInterrupt:
        _print(["forest-workbench: stopped. No file was left half written."], sys.stderr)
        return 130
    except Exception as error:
        log_fault(error)
        _print([f"forest-workbench: {OUR_FAULT}"], sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="forest-workbench", description="With no command, opens the app.")
    parser.add_argument("--version", action="version", version=__version__)
    parser.add_argument("--port", type=int, help="the app's port on this computer")
    run = parser.add_subparsers(dest="command").add_parser("run", help="run an analysis and write its tables")
    run.add_argument("analysis", choices=CATALOG)
    run.add_argument("file", type=Path)
    run.add_argument("--out", type=Path, required=True, metavar="DIR")
    for flag, form, meaning in [
        ("--column", "ROLE=HEADER[:UNIT]", "tie a column to a role; ROLE= unmaps a guess"),
        ("--set", "NAME=VALUE", "a setting"),
        ("--apply-column", "ROLE=HEADER[:UNIT]", "as --column, for the file of --apply"),
    ]:
        run.add_argument(flag, type=_pair, action="append", default=[], metavar=form, help=meaning)
    run.add_argument("--recipe", type=Path, metavar="run.json", help="the columns and settings of an earlier run")
    run.add_argument("--apply", type=Path, metavar="FILE", help="a second file to put the result to work on")
    run.add_argument(
        "--using", action="append", metavar="MODEL", help="apply a model.json, a table of equations or a shipped one"
    )
    run.add_argument("--current", metavar="MODEL", help="let such a model join the contest: keep it, or refit?")
    run.add_argument("--plots", type=Path, metavar="FILE", help="an inventory's list of all its plots or stands")
    run.add_argument("--semicolons", action="store_true", help="write CSVs with semicolons and decimal commas")
    run.add_argument("--report", action="store_true", help="write report.html too")
    run.add_argument("--workbook", action="store_true", help="write tables.xlsx too")
    return parser


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"“{text}” needs the form NAME=VALUE")
    return name.strip(), value


def _by_name(pairs: list[tuple[str, str]]) -> dict[str, list[str]]:
    return {wanted: [value for name, value in pairs if name == wanted] for wanted, _ in pairs}


def _settings(pairs: list[tuple[str, str]]) -> dict[str, object]:
    """The last value of each, except that every `ignore` counts."""
    from forest_core.forms import listed

    settings: dict[str, object] = dict(pairs)
    if texts := _by_name(pairs).get("ignore"):
        settings["ignore"] = [header for text in texts for header in listed(text)]
    return settings


def _open_app(port: int | None) -> None:
    os.chdir(app_folder())
    flags = ["--server.address=localhost", f"--server.maxUploadSize={MAX_FILE_MB}", "--server.fileWatcherType=none"]
    sys.argv = ["streamlit", "run", "app.py", *flags, *([f"--server.port={port}"] if port else [])]
    runpy.run_module("streamlit", run_name="__main__")


def _run(arguments: argparse.Namespace) -> None:
    key = arguments.analysis
    analysis = _load_quickly(key).given(arguments.using, arguments.current, arguments.plots)
    # Imported here, so that opening the app and `--help` wait for no library.
    from forest_core.analysis.definition import GivenFile
    from forest_core.export.bundle import result_files
    from forest_core.export.folder import write_folder
    from forest_core.export.recipe import Recipe, read_recipe
    from forest_core.tables.reading import read_file

    recipe = read_recipe(read_file(arguments.recipe), key) if arguments.recipe else Recipe.empty(key)
    recipe.require(analysis.attachments)
    first = GivenFile(arguments.file, _by_name(arguments.column), recipe.first)
    second = GivenFile(arguments.apply, _by_name(arguments.apply_column), recipe.second) if arguments.apply else None
    result = analysis.analyze(first, second, analysis.settings.overlay(recipe.settings, _settings(arguments.set)))
    files = result_files(key, result, arguments.semicolons)
    inputs = [path for path in (arguments.file, arguments.apply) if path]
    if arguments.report:
        from forest_core.export.report import report_html

        names = [path.name for path in inputs]
        files["report.html"] = lambda file: file.write(report_html(key, result, arguments.semicolons, names))
    if arguments.workbook:
        from forest_core.export.workbook import workbook_bytes

        files["tables.xlsx"] = lambda file: file.write(workbook_bytes(result.tables, arguments.semicolons))
    attached = [Path(one) for one in (*(arguments.using or ()), arguments.current, arguments.plots) if one]
    write_folder(arguments.out, key, result, files, [*inputs, *filter(Path.exists, attached)])
    _describe(result)
    if remark := recipe.remark_on(result.data):
        _print([remark], sys.stdout)
    print(f"Wrote {len(files) + 1} files to {arguments.out}")


def _load_quickly(key: str) -> "Analysis":
    """Libraries live as long as the process, and searching them for garbage takes a fifth of a short run."""
    gc.disable()
    try:
        return CATALOG[key].load()
    finally:
        gc.freeze()
        gc.enable()


def _describe(result: "Result") -> None:
    from forest_core.tables.schema import describe_columns

    data = result.data
    columns = describe_columns(data.columns, [header for header in data.headers if header not in data.also_read])
    figures = "; ".join(f"{headline.label}: {headline.value}" for headline in result.headlines)
    findings = [finding.text for finding in data.findings]
    lines = [f"Columns: {columns}", *findings, result.answer, result.simulation_warning, figures, *result.notes]
    _print([line for line in lines if line], sys.stdout)
    if result.applied:
        _describe(result.applied)


def _complaint(error: InputError) -> list[str]:
    """The message; or each open question, with the flags that answer it."""
    if not error.questions:
        return [f"forest-workbench: {error}"]
    lines = ["forest-workbench: answer each question by adding one of its flags."]
    for question in error.questions:
        where = f"{SECOND_FILE} " if question.in_second_file else ""
        flags = [_flags(question, choice) for choice in question.choices] or [f"--set {question.name}=VALUE"]
        lines += ["", where + question.text, *(f"    {flag}" for flag in flags)]
        if question.code == "which_codes":
            lines.append("    (Join several codes with commas.)")
    return lines


def _flags(question: Question, choice: Choice) -> str:
    from forest_core.tables.roles import ROLES

    if choice.name in ROLES:
        flag = "--apply-column" if question.in_second_file else "--column"
        text = " ".join(f"{flag} {shlex.quote(f'{choice.name}={value}')}" for value in choice.values)
    else:
        text = f"--set {shlex.quote(f'{choice.name}={choice.value}')}"
    return f"{text}    (likeliest)" if choice == question.suggested else text


def _print(lines: list[str], stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"  # a Windows pipe cannot take every character
    print("\n".join(lines).encode(encoding, "replace").decode(encoding), file=stream)
