"""Groups of flags that are declared once and taken by a command as one parameter."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import wraps
from typing import Annotated, Any, ClassVar, get_origin, get_type_hints


class Flags(Mapping[str, Any]):
    """A subclass declares flags as Typer parameters are declared: `name: Annotated[type, Option()] = default`.

    A command receives their values as attributes, and can pass them all on with `**`. A further subclass
    adds flags after these, rewords one where it stands, or takes `declared` ones from elsewhere.
    """

    declared: ClassVar[Sequence[inspect.Parameter]] = ()

    def __init__(self, **values: Any) -> None:
        vars(self).update(values)

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))

    @classmethod
    def parameters(cls) -> list[inspect.Parameter]:
        own = [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                annotation=hint,
                default=getattr(cls, name, inspect.Parameter.empty),
            )
            for name, hint in get_type_hints(cls, include_extras=True).items()
            if get_origin(hint) is Annotated
        ]
        return list({flag.name: flag for flag in (*cls.declared, *own)}.values())


def expanded(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer needs it, with each `Flags` parameter replaced by the flags in it."""
    groups: dict[str, type[Flags]] = {}
    flat: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command, eval_str=True).parameters.items():
        if isinstance(parameter.annotation, type) and issubclass(parameter.annotation, Flags):
            groups[name] = parameter.annotation
            flat += parameter.annotation.parameters()
        else:
            flat.append(parameter.replace(kind=parameter.KEYWORD_ONLY))

    @wraps(command)
    def call(**values: Any) -> None:
        given = {
            name: group(**{flag.name: values.pop(flag.name) for flag in group.parameters()})
            for name, group in groups.items()
        }
        command(**values, **given)

    call.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return call
