"""Times every command, route and console page, and lists them by how far each is from what a
user would expect. All input is simulated or made up.

python -m tests.benchmarks.wide [GROUP ...] [--size small|large]

Small is 200 lines, 50 kernels to train on, and a line with 1,000 verdicts. Large is 4,000 lines,
460 kernels and a million verdicts. A route's CPU is the API's, with that of its jobs.
"""

import argparse

from tests.benchmarks.interfaces import commands
from tests.benchmarks.interfaces.line import running_line
from tests.benchmarks.interfaces.pages import pages
from tests.benchmarks.interfaces.routes import routes
from tests.benchmarks.interfaces.timing import SIZES, print_table

ONCE = {"help": commands.helps, "start": commands.start_up}
BY_SIZE = {"offline": commands.offline, "training": commands.training}
ON_A_LINE = {"pages": pages, "routes": routes, "clients": commands.on_the_line}
GROUPS = [*ONCE, *BY_SIZE, *ON_A_LINE]


def rows(groups, sizes):
    def chosen(table):
        return [time for name, time in table.items() if name in groups]

    for time in chosen(ONCE):
        yield from time()
    for size in sizes:
        for time in chosen(BY_SIZE):
            yield from time(size)
        if chosen(ON_A_LINE):
            with running_line(size) as line:
                for time in chosen(ON_A_LINE):
                    yield from time(line, size)
    if set(groups) == set(GROUPS):
        yield from commands.left_out()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    parser.add_argument("--size", choices=SIZES, help="by default, both")
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(GROUPS):
        parser.error(f"there is no {min(unknown)}; choose from {', '.join(GROUPS)}")
    print_table(rows(arguments.groups or GROUPS, [arguments.size] if arguments.size else SIZES))
