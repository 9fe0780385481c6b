from shared.core import garbage

garbage.starting()
