"""What the API pages need beyond a reading of the source."""

import griffe


class Listing(griffe.Extension):
    def on_module(self, *, mod, **others):
        """``plsr`` and its siblings are made by a function, so they must be inspected."""
        if mod.path == "clustrd_py.pls.functions":
            inspected = griffe.inspect(mod.path)
            for name in mod.attributes.keys() & inspected.functions.keys():
                mod.set_member(name, inspected[name])

    def on_class_members(self, *, cls, **others):
        """Show a result's field by the type of its value, and not by its declaration."""
        for name, member in list(cls.members.items()):
            if member.is_attribute and str(member.value).startswith("Field["):
                member.annotation, member.value = member.value.function.slice, None
            elif any(str(d.value).startswith("Field") for d in getattr(member, "decorators", ())):
                shown = {"annotation": member.returns, "docstring": member.docstring}
                cls.set_member(name, griffe.Attribute(name, **shown))

    def on_package(self, *, pkg, **others):
        """List the functions before the classes of their results."""
        for module in (pkg, *(m for m in pkg.modules.values() if not m.is_alias)):
            if module.exports:
                module.exports.sort(key=lambda name, at=module: (_is_class(at, name), name.lower()))


def _is_class(module, name):
    return name in module.members and module[name].is_class
