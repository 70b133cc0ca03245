"""Models of pls that R saved, as this package's results. Nothing is fitted again.

1. ``contents`` checks what the object itself holds: its ``arrays``, and the options in its call,
   whose values ``scope`` looks up. Its ``form`` says which releases could have written it.
2. ``rows`` tries the ``sources`` of the model's rows, and codes their factors with the
   ``contrasts`` that the saved ``numbers`` point to.
3. ``transforms`` makes new data go through the formula's code.
4. ``read`` puts these together as a model.
"""
