"""A command whose arguments are words to look for, which may look like options themselves."""

from itertools import islice
from typing import Any

from typer.core import TyperCommand, TyperOption

from memlog.cli.output import warn

_OF_SESSIONS = ("--branch", "--pr", "--ticket")  # filters that one might expect here too
_ALIKE = 0.75  # by difflib's measure: `sinse` is 0.8 like `since`, and `force` 0.6 like `order`


class WithWords(TyperCommand):
    """`--force-with-lease` and `-pthread` are words, but a near miss of an option is an error."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        takes_value = {
            name: not option.is_flag
            for option in self.get_params(ctx)
            if isinstance(option, TyperOption)
            for name in option.opts
        }
        if args != ["-h"]:
            takes_value.pop("-h", None)  # as in `df -h`
        options: list[str] = []
        words: list[str] = []
        rest = iter(args)
        for argument in rest:
            name, equals, _ = argument.partition("=")
            if argument == "--":
                words += rest
            elif name in takes_value:
                options.append(argument)
                if takes_value[name] and not equals:
                    options += list(islice(rest, 1)) or ctx.fail(f"{name} needs a value")
            else:
                if name.startswith("-") and name.strip("-") and len(name.split()) == 1:
                    _question(ctx, name, [known for known in takes_value if known.startswith("--")])
                words.append(argument)
        return super().parse_args(ctx, [*options, "--", *words])


def _question(ctx: Any, flag: str, options: list[str]) -> None:
    from difflib import get_close_matches

    typed, names = flag.lstrip("-").lower(), [option.lstrip("-") for option in options]
    begun = [name for name in names if len(typed) > 2 and name.startswith(typed)]
    if flag in _OF_SESSIONS:
        ctx.fail(f"{flag} is an option of `memlog sessions`. To search for it, put -- first")
    for meant in begun or get_close_matches(typed, names, cutoff=_ALIKE):
        ctx.fail(f"No such option: {flag}. Did you mean --{meant}? To search for it, put -- first")
    warn(f"{flag} is not an option, so it was taken as a word. After --, everything is.")
