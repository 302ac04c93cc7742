"""An enumeration for hot loops: in Python 3.11, `Op.ADD` of an Enum takes five times as long."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from enum import Enum as Kind
else:

    class Kind:
        def __init_subclass__(cls):
            for name, value in [*vars(cls).items()]:
                if name.isupper():
                    setattr(cls, name, member := object.__new__(cls))
                    member.name, member.value = name, value

        def __new__(cls, value):
            return getattr(cls, value.upper())

        def __repr__(self):
            return f"{type(self).__name__}.{self.name}"


__all__ = ["Kind"]
