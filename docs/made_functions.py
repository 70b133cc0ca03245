"""For the API page: ``plsr`` and its siblings are made by a function, so they must be inspected."""

import griffe


class MadeFunctions(griffe.Extension):
    def on_module(self, *, mod, **others):
        if mod.path == "clustrd_py.pls.functions":
            inspected = griffe.inspect(mod.path)
            for name in mod.attributes.keys() & inspected.functions.keys():
                mod.set_member(name, inspected[name])
