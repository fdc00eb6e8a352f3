"""What the lessons need besides LangGraph: a model, pictures, checks, and a few sturdy parts.

`__init__.pyi` lists the public names. Editors read it to complete them, and each is imported on
first use, so a lesson pays only for what it touches.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
