"""Winded makes characters tire. Scripts use `winded.api`; everything else is private."""

# Nothing is imported up here, so that `core` loads without bpy.


def register() -> None:
    from . import addon

    addon.register()


def unregister() -> None:
    from . import addon

    addon.unregister()
