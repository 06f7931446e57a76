"""Times ridge beside the fastest peer for each job, and lists the cases from the worst ratio to the best."""

import argparse
import math
import os
import sys
import time
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

from cases import CASES, Case
from measure import Failure, Timing, folder_of, time_ours, time_peer

HEADINGS = ["Case", "Data", "ridge, s", "MB", "Fastest peer", "Peer, s", "MB", "Ratio", "Answer", "Notes"]
RIGHT_ALIGNED = {2, 3, 5, 6, 7}
AGREEMENT = 1e-4  # of exact cases: the iterative peers stop about here
EXCESS_ERROR = 1.5  # of the others, whose folds, grids or features differ


@dataclass
class Result:
    case: Case
    ours: Timing | None = None
    peer: str = ""
    theirs: Timing | None = None
    answer: str = ""
    notes: list[str] = field(default_factory=list)
    wrong: bool = False

    @property
    def ratio(self) -> float:
        """How many times as long the peer took. Failures sort first, and cases without a peer last."""
        return 0 if not self.ours else self.theirs.seconds / self.ours.seconds if self.theirs else math.inf

    def cells(self) -> list[str]:
        data = self.case.data
        about = f"{data.rows:,} × {data.columns:,} {data.extension}"
        ratio = f"{'>' * self.theirs.stopped}{self.ratio:.1f}" if self.theirs else ""
        return [self.case.name, about, *figures(self.ours), self.peer, *figures(self.theirs), ratio, self.answer, "; ".join(self.notes)]


def figures(timing: Timing | None) -> list[str]:
    return [f"{'>' * timing.stopped}{timing.seconds:.3g}", f"{timing.megabytes:.0f}"] if timing else ["", ""]


def measure(case: Case, options: argparse.Namespace, since: float) -> Result:
    result = Result(case)
    try:
        result.ours = time_ours(case, options.runs)
    except Failure as failure:
        return Result(case, notes=[f"FAILED: {failure}"], wrong=True)
    for peer in () if options.no_peers else case.peers:
        limit = result.theirs.seconds if result.theirs else max(options.limit, min(2.5 * result.ours.seconds, 6 * options.limit))
        try:
            timing = time_peer(case, peer, limit, options.runs, since)
        except Failure as failure:
            result.notes.append(f"{peer} failed: {failure}")
            continue
        if not result.theirs or not timing.stopped and timing.seconds < result.theirs.seconds:
            result.peer, result.theirs = peer, timing
    compare_answers(result)
    return result


def compare_answers(result: Result) -> None:
    """Compares predictions with the peer's where the problem is the same, and otherwise each one's distance from the truth."""
    if not (result.ours and result.ours.answer and result.theirs and result.theirs.answer):
        return
    ours, theirs = result.ours.answer, result.theirs.answer
    if result.case.exact:
        difference = math.dist(ours, theirs) / math.hypot(*theirs)
        result.answer, result.wrong = f"differs by {difference:.0e}", not difference <= AGREEMENT
    else:
        truth = [float(line) for line in (folder_of(result.case.data) / "truth.txt").read_text().split()]
        excess = math.dist(ours, truth) / math.dist(theirs, truth)
        result.answer, result.wrong = f"{excess:.2f} × its error", not excess <= EXCESS_ERROR
    if result.wrong:
        result.notes.append("WRONG")


def note_limits(results: list[Result]) -> None:
    seconds = {result.case.name: result.ours.seconds for result in results if result.ours}
    for result in results:
        case = result.case
        if result.ours and case.megabytes and result.ours.megabytes > case.megabytes:
            result.notes.append(f"OVER {case.megabytes} MB")
        if result.ours and case.within and case.within[1] in seconds:
            most, other = case.within
            times = result.ours.seconds / seconds[other]
            result.notes.append(f"{times:.2f} × {other}" + f", OVER {most}" * (times > most))


def as_table(rows: list[list[str]]) -> str:
    """Returns a Markdown table that also reads well as plain text."""
    rows = [[cell.replace("|", "\\|") for cell in row] for row in rows]
    widths = [max(3, *map(len, column)) for column in zip(HEADINGS, *rows, strict=True)]
    rule = ["-" * (width - 1) + (":" if i in RIGHT_ALIGNED else "-") for i, width in enumerate(widths)]

    def line(cells: list[str]) -> str:
        padded = (cell.rjust(widths[i]) if i in RIGHT_ALIGNED else cell.ljust(widths[i]) for i, cell in enumerate(cells))
        return f"| {' | '.join(padded)} |\n"

    return "".join(map(line, [HEADINGS, rule, *rows]))


def choose_instructions(avx2: bool) -> None:
    """Lets every program use the whole processor, or holds them all to AVX2, whatever the caller's environment says."""
    held = {
        "GODEBUG": "cpu.avx512f=off",
        "OPENBLAS_CORETYPE": "Haswell",
        "MKL_ENABLE_INSTRUCTIONS": "AVX2",
        "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    }
    for name in [*held, "OPENBLAS_L2_SIZE"]:
        os.environ.pop(name, None)
    os.environ.update(held if avx2 else {})


def parser() -> argparse.ArgumentParser:
    p = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    p.add_argument("names", nargs="*", metavar="NAME", help="a case, a group such as kernel, or a glob such as '*/wide' (default: all)")
    p.add_argument("--size", action="append", choices=["small", "medium", "large"], help="only cases of this size (repeatable)")
    p.add_argument("--list", action="store_true", help="list the cases and their commands, and time nothing")
    p.add_argument("--markdown", type=Path, metavar="FILE", help="write the table to a file too")
    p.add_argument("--runs", type=int, default=5, help="take the best of up to this many runs (default: 5)")
    p.add_argument("--limit", type=float, default=4, metavar="SECONDS", help="stop a peer that is far behind after this long (default: 4)")
    p.add_argument("--reuse-peers", action="store_true", help="take the peers' times from an earlier run, where there are any")
    p.add_argument("--no-peers", action="store_true", help="time ridge alone")
    p.add_argument("--avx2", action="store_true", help="hold ridge and the peers to AVX2")
    return p


def is_named(case: Case, name: str) -> bool:
    return fnmatch(case.name, name) or case.name.startswith(f"{name}/")


def main() -> int:
    options = parser().parse_args()
    for name in options.names:
        if not any(is_named(case, name) for case in CASES):
            parser().error(f"no case is named {name}; see --list")
    if options.runs < 1 or options.limit <= 0:
        parser().error("--runs and --limit must be positive")
    named = [case for case in CASES if any(is_named(case, name) for name in options.names or ["*"])]
    cases = [case for case in named if not options.size or case.data.size in options.size]
    if options.list:
        for case in cases:
            print(f"{case.name:28}{case.data.size:8}{case.data.folder:26}{case.command.replace('DATA', case.data.source)}")
        return 0
    choose_instructions(options.avx2)
    since = 0 if options.reuse_peers else time.time()
    results = []
    for case in cases:
        results.append(measure(case, options, since))
        print(f"[{len(results)}/{len(cases)}]", *filter(None, results[-1].cells()), sep="  ", file=sys.stderr)
    note_limits(results)
    table = as_table([result.cells() for result in sorted(results, key=lambda result: result.ratio)])
    print(table, end="")
    if options.markdown:
        options.markdown.write_text(table, encoding="utf-8")
    return int(any(result.wrong for result in results))


if __name__ == "__main__":
    sys.exit(main())
