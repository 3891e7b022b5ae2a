"""How a kind of node is written: as a class whose attributes are its properties, read in one pose."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, overload

from gaffe._score.declarations import REQUIRED, Box, Event, LoadedChild, NodeKind, Parameter
from gaffe._score.types import ArgType

if TYPE_CHECKING:
    from gaffe._score.protocols import CompileContext, Pose, Viewport
    from gaffe._score.score import Node

T = TypeVar("T")
Prepared = TypeVar("Prepared")


class Key(Generic[T]):
    """Names a value that each node of a kind has. Read from a NodeState, it gives that value."""

    name: str

    @overload
    def __get__(self, state: None, owner: type) -> Self: ...

    @overload
    def __get__(self, state: NodeState[Any], owner: type) -> T: ...

    def __get__(self, state: NodeState[Any] | None, owner: type) -> Any:
        return self if state is None else state.pose.read(state.node, self.name)


class Property(Key[T]):
    """One that scripts can give, read and change. The arguments are those of a Parameter.

    It is named as its attribute is, unless `name` says otherwise.
    """

    def __init__(
        self, arg_type: ArgType, default: Any = REQUIRED, meaning: str = "", name: str = "", **flags: Any
    ):
        self.name, self._arguments, self._flags = name, (arg_type, default, meaning), flags

    def __set_name__(self, owner: type, attribute: str) -> None:
        self.name = self.name or attribute
        self.parameter = Parameter(self.name, *self._arguments, **self._flags)


class Internal(Key[T]):
    """One that only built-ins know. Operations set and drive it as they do a property, so it seeks alike.

    An overlay takes it back if it has a `mix`, which gives a share of the way from one value to another.
    """

    def __init__(self, default: T, mix: Callable[[T, T, float], T] | None = None) -> None:
        self.default, self.mix = default, mix

    def __set_name__(self, owner: type, attribute: str) -> None:
        # No name in a script has a space.
        self.name = f"internal {attribute}"


class NodeState(Generic[Prepared]):
    """One node in one pose. A subclass declares the properties of a kind, and overrides what it needs.

    Two sorts of method are found by their names. `derive_size(self)` gives `size` where that is read-only, or
    was left out and has no fixed default. `constrain_angle(self, angle)` has the last word on `angle`.
    """

    __slots__ = ("node", "pose")
    kind: ClassVar[NodeKind]

    def __init__(self, node: Node, pose: Pose) -> None:
        self.node, self.pose = node, pose

    @property
    def prepared(self) -> Prepared:
        prepared: Prepared = self.node.prepared
        return prepared

    @classmethod
    def load_children(cls, context: CompileContext) -> Iterable[LoadedChild]:
        """The nodes that its files declare. It sees only the constant arguments."""
        return ()

    @classmethod
    def prepare(cls, context: CompileContext) -> Prepared:
        """Runs once, when compiling, to load its files and to check its arguments."""
        raise NotImplementedError

    def box(self) -> Box:
        """The least and the greatest corner of what `look` draws, both measured as `pivot` is."""
        return 0j, 0j

    def look(self, viewport: Viewport) -> tuple[Any, ...]:
        """Its parts. They are kept until one of its own properties changes, unless its kind is `restless`."""
        return ()

    @classmethod
    def simulates(cls, node: Node) -> bool:
        return cls.simulate is not NodeState.simulate

    def simulate(self, state: Any) -> Any:
        """Called at every TICK with what it gave the last time, or None at first. It changes nothing."""

    def changes_for(self, event: Event) -> Mapping[str, Any]:
        """Of a ready-made node: the values that an input event gives it."""
        return {}

    @classmethod
    def declare(cls, **declaration: Any) -> NodeKind:
        """The kind that this class describes. The arguments are the other fields of a NodeKind."""
        keys: dict[str, Key[Any]] = {}
        for each in cls.__mro__:
            for key in vars(each).values():
                if isinstance(key, Key):
                    keys.setdefault(key.name, key)

        def methods(prefix: str) -> dict[str, Any]:
            return {
                name.removeprefix(prefix): getattr(cls, name) for name in dir(cls) if name.startswith(prefix)
            }

        def has(method: str) -> bool:
            return any(method in vars(each) for each in cls.__mro__ if each is not NodeState)

        cls.kind = NodeKind(
            state=cls,
            parameters=tuple(key.parameter for key in keys.values() if isinstance(key, Property)),
            internals={key.name: key.default for key in keys.values() if isinstance(key, Internal)},
            internal_mixes={
                key.name: key.mix for key in keys.values() if isinstance(key, Internal) and key.mix
            },
            derived=methods("derive_"),
            constraints=methods("constrain_"),
            prepare=cls.prepare if has("prepare") else None,
            load_children=cls.load_children if has("load_children") else None,
            has_box=has("box"),
            has_look=has("look"),
            **declaration,
        )
        return cls.kind
